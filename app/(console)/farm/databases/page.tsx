import type { Metadata } from 'next';
import { screen } from '@/app/_server/screen';
import { Section, Workspace } from '@/components/frame/workspace';
import { PurgeDialog } from '@/components/settings/purge-dialog';
import { Facts } from '@/components/ui/facts';
import { counted, formatBytes, formatLength } from '@/components/ui/format';
import { Notice } from '@/components/ui/states';
import { Table } from '@/components/ui/table';
import { TimeChart } from '@/components/ui/time-chart';
import { getDatabases } from '@/lib/admin/index';

const LAG_WORTH_A_WARNING = 10;

export const metadata: Metadata = { title: 'Databases' };

export default screen(async ({ session }) => {
  const { items, backlog } = await getDatabases(session, {});
  return (
    <Workspace title="Databases" actions={session.may('administrator', 'farm') && <PurgeDialog scope="farm" />}>
      <Notice tone={backlog.seconds > LAG_WORTH_A_WARNING ? 'warning' : 'info'}>
        {backlog.commits === 0
          ? 'Shipping lag: none. Every committed record has arrived.'
          : `Shipping lag: ${formatLength(backlog.seconds * 1000)}. The records of ${counted(backlog.commits, 'commit')} wait in the outbox.`}
      </Notice>
      <div className="grid gap-5 xl:grid-cols-2">
        {items.map((database) => (
          <Section key={database.name} title={database.name === 'persistence' ? 'Persistence' : 'Tracking'}>
            {database.problem === null ? (
              <>
                <Facts
                  facts={{
                    Address: database.address,
                    PostgreSQL: database.version,
                    Size: formatBytes(database.bytes),
                    Growth:
                      database.bytesPerDay === null ? 'Not yet known' : `${formatBytes(database.bytesPerDay)} a day`,
                  }}
                />
                <TimeChart
                  title="Size, measured hourly"
                  kind="lines"
                  unit="bytes"
                  points={database.sizes}
                  series={[{ key: 'bytes', label: 'Tables and indexes', colour: 'accent' }]}
                />
                <Table
                  label={`Largest ${database.name} tables`}
                  rows={database.tables.slice(0, 5)}
                  keyOf={({ name }) => name}
                  empty=""
                  columns={{ Table: ({ name }) => name, Size: ({ bytes }) => formatBytes(bytes) }}
                />
              </>
            ) : (
              <Notice tone="error">{database.problem} Workflows go on, and their records wait in the outbox.</Notice>
            )}
          </Section>
        ))}
      </div>
    </Workspace>
  );
});
