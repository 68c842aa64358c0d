import type { Duty } from './duty.ts';

// The more rows stay, the longer a vacuum takes, and so the more dead ones it waits for.
const IS_DUE = `
  select from pg_stat_user_tables
  where relid = 'perdure.state_changes'::regclass and n_dead_tup > 10000 + n_live_tup / 5`;

/** Most changes to states live for a moment. Autovacuum comes once a minute, and until then a busy table would only grow. */
export const vacuuming: Duty = {
  name: 'Vacuuming',
  every: 1000,
  async run({ persistence }) {
    const due = await persistence.sql(IS_DUE);
    if (due.length > 0) await persistence.sql('vacuum (truncate false, skip_locked) perdure.state_changes');
    return false;
  },
};
