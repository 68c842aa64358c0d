import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { type Database, type DatabaseName, type Databases, DatabaseUnavailable } from './database.ts';
import { packageRoot } from './package-root.ts';
import type { Sql } from './sql.ts';
import { checkTrackingAddress } from './tracking-address.ts';

export const SCHEMAS: Readonly<Record<DatabaseName, string>> = { persistence: 'perdure', tracking: 'perdure_tracking' };

const OLDEST_SERVER = 150_000;
const NOT_PERMITTED = '42501';

interface Migration {
  readonly name: string;
  readonly checksum: string;
  readonly script: string;
}

export type SchemaState =
  | { readonly kind: 'current' }
  | { readonly kind: 'empty' | 'behind'; readonly pending: readonly Migration[] }
  | { readonly kind: 'unusable'; readonly cause: string };

export class SchemaError extends Error {
  override readonly name: string = 'SchemaError';
}

/** A migration is a folder: any `renames.sql`, then Prisma's `migration.sql`, then what else Prisma cannot express. */
export function migrationsOf(database: DatabaseName): Migration[] {
  const folder = join(packageRoot(), 'prisma', database, 'migrations');
  return readdirSync(folder)
    .sort()
    .map((name) => {
      const present = readdirSync(join(folder, name)).sort();
      const files = new Set([...['renames.sql', 'migration.sql'].filter((file) => present.includes(file)), ...present]);
      const body = Array.from(files, (file) => readFileSync(join(folder, name, file), 'utf8')).join('\n');
      const checksum = hash('sha256', body);
      const receipt = `insert into ${SCHEMAS[database]}.migrations (name, checksum) values ('${name}', '${checksum}');`;
      return { name, checksum, script: `${sparingExistingSchemas(body)}\n${receipt}\n` };
    });
}

/** PostgreSQL asks for the right to create a schema even if that exists, and the owner of a ready-made one may lack it. */
function sparingExistingSchemas(script: string): string {
  return script.replace(
    /^CREATE SCHEMA IF NOT EXISTS "(\w+)";$/gm,
    (statement, schema: string) =>
      `do $$ begin if not exists (select from pg_namespace where nspname = '${schema}') then ${statement} end if; end $$;`,
  );
}

export async function inspectSchema(database: DatabaseName, sql: Sql): Promise<SchemaState> {
  const table = `${SCHEMAS[database]}.migrations`;
  // Not to_regclass: it answers from a cache that can miss what another process created while this one waited.
  const [server] = await sql<{ version: number; encoding: string; exists: boolean }>(
    `select current_setting('server_version_num')::int as version, current_setting('server_encoding') as encoding,
            exists (select from pg_tables where schemaname = $1 and tablename = 'migrations')`,
    [SCHEMAS[database]],
  );
  if (!server || server.version < OLDEST_SERVER) return unusable('Perdure needs PostgreSQL 15 or later.');
  if (server.encoding !== 'UTF8') return unusable(`Its encoding is ${server.encoding}. Create it with UTF8.`);

  const known = migrationsOf(database);
  if (!server.exists) return { kind: 'empty', pending: known };

  const applied = await sql<Omit<Migration, 'script'>>(`select name, checksum from ${table} order by name`);
  for (const { name, checksum } of applied) {
    const ours = known.find((migration) => migration.name === name);
    if (!ours) return unusable(`A later Perdure has applied the migration ${name}. Upgrade this one.`);
    if (ours.checksum !== checksum) return unusable(`Its migration ${name} differs from this Perdure's.`);
  }
  const pending = known.filter(({ name }) => !applied.some((migration) => migration.name === name));
  return pending.length > 0 ? { kind: 'behind', pending } : { kind: 'current' };
}

/** For a database administrator: the migrations, and the least that `role` needs to run on what they create. */
export function scriptFor(database: DatabaseName, migrations: readonly Migration[], role: string): string {
  const [schema, grantee] = [SCHEMAS[database], pg.escapeIdentifier(role)];
  return [
    `-- Perdure's ${database} schema, for a database whose encoding is UTF8.`,
    'begin;',
    ...migrations.map(({ script }) => script),
    `grant usage on schema ${schema} to ${grantee};`,
    `grant select, insert, update, delete on all tables in schema ${schema} to ${grantee};`,
    `grant usage on all sequences in schema ${schema} to ${grantee};`,
    `grant execute on all functions in schema ${schema} to ${grantee};`,
    'commit;\n',
  ].join('\n');
}

/** Sets up an empty database, upgrades an older one only if told to, and refuses any other. Returns what it applied. */
export async function prepareSchema(database: Database, { upgrade }: { upgrade: boolean }): Promise<string[]> {
  if ((await inspectSchema(database.name, database.sql)).kind === 'current') return [];

  return database.transaction(async (sql) => {
    await sql("select pg_advisory_xact_lock(hashtext('perdure migrations'))");
    const state = await inspectSchema(database.name, sql);
    if (state.kind === 'current') return [];

    const subject = `The ${database.name} database at ${database.address}`;
    if (state.kind === 'unusable') throw new SchemaError(`${subject} cannot be used. ${state.cause}`);
    if (state.kind === 'behind' && !upgrade) {
      throw new SchemaError(`${subject} is from an earlier Perdure. Upgrade it with: perdure db migrate`);
    }
    await applyMigrations(database, sql, state);
    return state.pending.map(({ name }) => name);
  });
}

/** `sql` is a transaction on that database. */
export async function applyMigrations(
  { name, address }: Database,
  sql: Sql,
  { kind, pending }: Extract<SchemaState, { pending: unknown }>,
): Promise<void> {
  try {
    for (const { script } of pending) await sql(script);
  } catch (error) {
    if (!(error instanceof pg.DatabaseError) || error.code !== NOT_PERMITTED) throw error;
    throw new SchemaError(
      `The ${name} database at ${address} does not let this user create tables (${error.message}). ` +
        `Ask its administrator to make the user the owner of the schema ${SCHEMAS[name]} and all in it, ` +
        `or to run the script from: perdure db ${kind === 'empty' ? 'init' : 'migrate'} --print-sql`,
    );
  }
}

/**
 * For a process that is starting. Tracking never stops a workflow, so a tracking database that is
 * out of reach is prepared once it is back. Resolves to what stops waiting for that.
 */
export async function prepareSchemas(
  { persistence, tracking }: Databases,
  warn: (message: string) => void,
): Promise<() => void> {
  for (const warning of new Set([persistence.warning, tracking.warning])) if (warning) warn(warning);
  await prepareSchema(persistence, { upgrade: false });
  await checkTrackingAddress({ persistence, tracking });
  let timer: NodeJS.Timeout | undefined;

  const prepareTracking = async (isFirstTry: boolean): Promise<void> => {
    try {
      await prepareSchema(tracking, { upgrade: false });
    } catch (error) {
      if (!(error instanceof DatabaseUnavailable)) throw error;
      if (isFirstTry) warn(`${error.message} Records wait in the outbox until it is back.`);
      if (!tracking.pool.ending)
        timer = setTimeout(() => prepareTracking(false).catch(({ message }: Error) => warn(message)), 2000).unref();
    }
  };
  await prepareTracking(true);
  return () => clearTimeout(timer);
}

function unusable(cause: string): SchemaState {
  return { kind: 'unusable', cause };
}
