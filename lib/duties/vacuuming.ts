import type { Duty } from './duty.ts';

const SHARE_OF_TIME = 0.05;

// The more rows stay, the longer a vacuum takes, and so the more dead ones it waits for.
const SELECT_DUE = `
  select relid::regclass::text as name from pg_stat_user_tables
  where relid in ('perdure.instances'::regclass, 'perdure.state_changes'::regclass)
    and n_dead_tup > 10000 + n_live_tup / 5 and pg_relation_size(relid) < 256 * 1024 * 1024`;

/**
 * Autovacuum comes once a minute, and until then a busy table only grows. For a small one, that minute's dead rows
 * are many times its size. A large one is left to autovacuum, which takes its time.
 */
export function vacuuming(): Duty {
  let restsUntil = 0;
  return {
    name: 'Vacuuming',
    every: 1000,
    async run({ persistence }) {
      const began = performance.now();
      if (began < restsUntil) return false;
      for (const { name } of await persistence.sql<{ name: string }>(SELECT_DUE))
        await persistence.sql(`vacuum (truncate false, skip_locked, process_toast false) ${name}`);
      // While someone's transaction stays open a vacuum removes nothing, and is due again at once.
      restsUntil = began + (performance.now() - began) / SHARE_OF_TIME;
      return false;
    },
  };
}
