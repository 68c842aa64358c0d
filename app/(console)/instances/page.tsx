import type { Metadata } from 'next';
import { attempt } from '@/app/_server/outcome';
import { screen } from '@/app/_server/screen';
import { InstanceList } from '@/components/instances/instance-list';
import { choicesAmong } from '@/components/ui/field';
import { listInstances, listViews } from '@/lib/admin/index';

export const metadata: Metadata = { title: 'Instances' };

export default screen(
  async ({ session, scope, query: { columns: _columns, sort, limit, cursor, group, ...filter } }) => {
    const [services, views, outcome] = await Promise.all([
      session.services(scope),
      listViews(session, { scope }),
      attempt(listInstances(session, { ...filter, sort, limit, cursor, group })),
    ]);
    return (
      <InstanceList
        key={JSON.stringify(filter)}
        outcome={outcome}
        filter={filter}
        services={choicesAmong(services.map(({ name }) => name))}
        promoted={views.promoted}
        views={views.items}
        mayOperate={session.mayAnywhere('operator', scope)}
      />
    );
  },
);
