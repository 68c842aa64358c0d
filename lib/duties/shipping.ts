import { takeFromOutbox } from '../persistence/postgres/outbox.ts';
import { storeEntries } from '../tracking/arrival.ts';
import type { Duty } from './duty.ts';

const CHUNK_BYTES = 1_000_000;
const VACUUM_AFTER_BYTES = 4_000_000;

const FLUSHED_WRITE = "select pg_logical_emit_message(true, 'perdure', '')";

/**
 * Moves committed records from the outbox to the tracking database. They leave the outbox only after
 * they have arrived, and arriving twice does nothing, so each is counted exactly once.
 */
export function shipping(): Duty {
  let shippedBytes = 0;
  return {
    name: 'Shipping tracking records',
    every: 250,
    async run({ sql, persistence, tracking }) {
      // Autovacuum comes once a minute. Until then a busy outbox would only grow.
      if (shippedBytes > VACUUM_AFTER_BYTES) {
        shippedBytes = 0;
        await persistence.sql('vacuum (truncate false, skip_locked) perdure.outbox');
      }

      const lines = await takeFromOutbox(sql, CHUNK_BYTES);
      if (lines.length === 0) return false;
      // A primary can show commits that its standby lacks, and a failover would undo them. A flushed write
      // takes them along. Our transaction's being alive after it proves that the write went to the same server.
      await persistence.sql(FLUSHED_WRITE);
      await sql('select');
      await storeEntries(tracking, lines);

      const bytes = lines.reduce((sum, line) => sum + line.length, 0);
      shippedBytes += bytes;
      return bytes > CHUNK_BYTES / 2 || lines.length >= 2000;
    },
  };
}
