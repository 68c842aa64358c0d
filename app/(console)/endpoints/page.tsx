import type { Metadata } from 'next';
import { screen } from '@/app/_server/screen';
import { ServiceEndpoints } from '@/components/endpoints/service-endpoints';
import { Workspace } from '@/components/frame/workspace';
import { address } from '@/components/ui/address';
import { Copyable } from '@/components/ui/copyable';
import { Link } from '@/components/ui/link';
import { Pager } from '@/components/ui/pager';
import { Table } from '@/components/ui/table';
import { getEndpoints, listServices } from '@/lib/admin/index';
import type { ServiceView } from '@/lib/admin/services';
import { kindOf } from '@/lib/settings/scope';

const PAGE = 100;

export const metadata: Metadata = { title: 'Endpoints' };

export default screen(async ({ session, scope, query }) => {
  const { items } = await listServices(session, { scope });
  if (kindOf(scope) === 'service' && items[0]) {
    const view = await getEndpoints(session, { service: items[0].name });
    return <ServiceEndpoints view={view} mayCall={session.may('administrator', scope)} />;
  }

  const first = Number(query.cursor) || 0;
  return (
    <Workspace title="Endpoints">
      <Table<ServiceView>
        label="Endpoints"
        rows={items.slice(first, first + PAGE)}
        keyOf={({ name }) => name}
        empty="No host has published a service here. Start one with “perdure host”."
        columns={{
          Service: (service) => (
            <Link href={address('/endpoints', { scope: service.scope })} className="link py-1 font-medium">
              {service.name}
            </Link>
          ),
          Path: ({ path }) => <Copyable text={path} />,
          Callers: ({ isOpen }) => (isOpen ? 'Anyone' : 'Need a key'),
        }}
      />
      <Pager nextCursor={first + PAGE < items.length ? String(first + PAGE) : null} />
      <p className="text-xs text-muted">
        Open a service for its JSON, OpenAPI, SOAP and WSDL addresses, its keys and sample messages.
      </p>
    </Workspace>
  );
});
