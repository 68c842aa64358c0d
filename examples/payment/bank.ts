import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Pool } from 'pg';

export interface Transfer {
  /** The bank carries out a transfer once, however often it is asked with the same key. */
  readonly idempotencyKey: string;
  readonly reference: string;
  readonly amount: number;
}

export interface Bank {
  transfer(transfer: Transfer): Promise<void>;
}

export class BankUnavailable extends Error {
  override readonly name: string = 'BankUnavailable';
}

export const TRANSFERS_TABLE = `
  create table if not exists examples.transfers (
    idempotency_key text primary key,
    reference text not null,
    amount numeric not null
  )`;

/** A stand-in that books its transfers in a table. It is down while the file `bank-is-down` is in Perdure's home. */
export function standInBank(pool: Pool, home: string): Bank {
  return {
    async transfer({ idempotencyKey, reference, amount }) {
      if (existsSync(outageFile(home))) throw new BankUnavailable('The bank refused the connection.');
      await pool.query('insert into examples.transfers values ($1, $2, $3) on conflict do nothing', [
        idempotencyKey,
        reference,
        amount,
      ]);
    },
  };
}

export function setBankDown(home: string, isDown: boolean): void {
  if (isDown) writeFileSync(outageFile(home), '');
  else rmSync(outageFile(home), { force: true });
}

function outageFile(home: string): string {
  return join(home, 'bank-is-down');
}
