import type { Pool } from 'pg';

export interface Report {
  readonly id: string;
  readonly amount: number;
  readonly description: string;
}

export interface Reports {
  /** Adding the same id twice keeps the first. */
  add(report: Report): Promise<void>;
  setStatus(id: string, status: string): Promise<void>;
}

export const REPORTS_TABLE = `
  create table if not exists examples.reports (
    id text primary key,
    amount numeric not null,
    -- JSON, because a text column cannot hold every character that a caller can send.
    description json not null,
    status text not null default 'submitted'
  )`;

export function reportsIn(pool: Pool): Reports {
  return {
    async add({ id, amount, description }) {
      await pool.query(
        'insert into examples.reports (id, amount, description) values ($1, $2, $3) on conflict do nothing',
        [id, amount, JSON.stringify(description)],
      );
    },
    async setStatus(id, status) {
      await pool.query('update examples.reports set status = $2 where id = $1', [id, status]);
    },
  };
}
