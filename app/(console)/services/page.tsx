import type { Metadata } from 'next';
import { screen } from '@/app/_server/screen';
import { ConfigureLink } from '@/components/frame/configure-link';
import { Workspace } from '@/components/frame/workspace';
import { ApplicationSwitch } from '@/components/services/application-switch';
import { countColumns } from '@/components/services/counts';
import { address } from '@/components/ui/address';
import { formatCount } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { Pager } from '@/components/ui/pager';
import { Table } from '@/components/ui/table';
import { listServices } from '@/lib/admin/index';
import type { ServiceView } from '@/lib/admin/services';
import { applicationOf, kindOf } from '@/lib/settings/scope';

const PAGE = 100;

export const metadata: Metadata = { title: 'Services' };

export default screen(async ({ session, scope, query }) => {
  const { items } = await listServices(session, { scope });
  const first = Number(query.cursor) || 0;
  const within = kindOf(scope) === 'app' || kindOf(scope) === 'service' ? items[0] : undefined;

  return (
    <Workspace
      title={
        <>
          Services <span className="font-normal text-muted">{formatCount(items.length)}</span>
        </>
      }
      actions={
        <>
          {within && session.may('administrator', applicationOf(within)) && (
            <ApplicationSwitch scope={applicationOf(within)} isRunning={within.isRunning} />
          )}
          <ConfigureLink scope={scope} />
        </>
      }
    >
      <Table<ServiceView>
        label="Services"
        rows={items.slice(first, first + PAGE)}
        keyOf={({ name }) => name}
        empty="No host has published a service here. Start one with “perdure host”."
        columns={{
          Service: (service) => (
            <Link
              href={address(`/services/${service.name}`, { scope: service.scope })}
              className="link py-1 font-medium"
            >
              {service.name}
            </Link>
          ),
          Application: (service) => (
            <Link href={address('/services', { scope: applicationOf(service) })} className="py-1 hover:underline">
              {service.site}/{service.application}
            </Link>
          ),
          State: ({ isRunning, versions }) =>
            !isRunning ? (
              <span className="text-bad">Stopped</span>
            ) : versions.some(({ servers }) => servers.length > 0) ? (
              'Running'
            ) : (
              <span className="text-warning">No host</span>
            ),
          Version: ({ currentVersion, versions }) =>
            `${currentVersion}${versions.length > 1 ? ` of ${versions.length}` : ''}`,
          ...countColumns<ServiceView>((service) => ({ scope: service.scope })),
        }}
      />
      <Pager nextCursor={first + PAGE < items.length ? String(first + PAGE) : null} />
    </Workspace>
  );
});
