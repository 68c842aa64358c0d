// Runs the expense cycle while another client keeps a transaction open, so that PostgreSQL can remove no dead row.
// Usage: npm run bench:open-transaction -- [minutes]
import pg from 'pg';
import { perdureAt } from './engines.ts';
import { databaseOf, whileRunning } from './running.ts';
import { steadyLoad } from './steady-load.ts';

await whileRunning(perdureAt(4701), async (running) => {
  console.log('Before:');
  await steadyLoad(running, 1);

  const other = new pg.Client(databaseOf(running).url);
  await other.connect();
  await other.query('begin; select pg_current_xact_id()');
  console.log('While it is open:');
  await steadyLoad(running, Number(process.argv[2] ?? 10));
  await other.end();

  console.log('Afterwards:');
  await steadyLoad(running, 2);
});
