import type { Duty } from './duty.ts';

// The more rows stay, the longer a vacuum takes, and so the more dead ones it waits for.
const SELECT_DUE = `
  select relid::regclass::text as name from pg_stat_user_tables
  where relid in ('perdure.instances'::regclass, 'perdure.state_changes'::regclass)
    and n_dead_tup > 10000 + n_live_tup / 5 and pg_relation_size(relid) < 256 * 1024 * 1024`;

/**
 * Autovacuum comes once a minute, and until then a busy table only grows. For a small one, that minute's dead rows
 * are many times its size. A large one is left to autovacuum, which takes its time.
 */
export const vacuuming: Duty = {
  name: 'Vacuuming',
  every: 1000,
  async run({ persistence }) {
    for (const { name } of await persistence.sql<{ name: string }>(SELECT_DUE))
      await persistence.sql(`vacuum (truncate false, skip_locked, process_toast false) ${name}`);
    return false;
  },
};
