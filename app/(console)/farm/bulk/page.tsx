import type { Metadata } from 'next';
import { screen } from '@/app/_server/screen';
import { Workspace } from '@/components/frame/workspace';
import { ProgressBar } from '@/components/instances/bulk-progress';
import { counted } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { Table } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { listBulk } from '@/lib/admin/index';

export const metadata: Metadata = { title: 'Bulk commands' };

export default screen(async ({ session, scope }) => (
  <Workspace title="Bulk commands">
    <Table
      label="Bulk commands"
      rows={(await listBulk(session, { scope })).items}
      keyOf={({ id }) => id}
      empty="None yet. On the Instances page, filter the list and choose an action."
      columns={{
        Command: ({ id, command, matched, dryRun }) => (
          <Link href={`/farm/bulk/${id}`} className="link py-1 font-medium whitespace-nowrap">
            {dryRun && 'dry run: '}
            {command} {counted(matched, 'instance')}
          </Link>
        ),
        By: ({ actor }) => actor,
        When: ({ createdAt }) => <Time at={createdAt} />,
        Reason: ({ reason }) => reason,
        Progress: (bulk) => <ProgressBar bulk={bulk} />,
      }}
    />
  </Workspace>
));
