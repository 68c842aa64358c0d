import { readFileSync } from 'node:fs';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';
import pg from 'pg';

const CHAR = 18;
/** The catalog's `"char"` and `name`, and arrays of them, which Prisma's adapter reads only as text. */
const TEXT_TYPES: Readonly<Record<number, number>> = { [CHAR]: 25, 19: 25, 1002: 1009, 1003: 1009 };

loadEngine();

/** The SQL that would bring a database to its Prisma schema, or nothing if it is there. Needs no native engine. */
export async function schemaDiff(database: 'persistence' | 'tracking', url: string): Promise<string> {
  const content = readFileSync(new URL(`../prisma/${database}/schema.prisma`, import.meta.url), 'utf8');
  const files = [{ path: 'schema.prisma', content }];
  const pool = new pg.Pool({ connectionString: url });

  const adapter = bindMigrationAwareSqlAdapterFactory(catalogReadingAdapter(pool));
  const engine = await bindings.SchemaEngine.new({ datamodels: [['schema.prisma', content]] }, () => {}, adapter);
  const { stdout, exitCode } = await engine.diff({
    from: { tag: 'schemaDatasource', files, configDir: '.' },
    to: { tag: 'schemaDatamodel', files },
    filters: { externalTables: [], externalEnums: [] },
    script: true,
    exitCode: true,
  });
  await pool.end();
  return exitCode === 0 ? '' : (stdout ?? '');
}

function loadEngine(): void {
  const bytes = readFileSync(
    new URL('../node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm', import.meta.url),
  );
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { './schema_engine_bg.js': bindings });
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  bindings.__wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
}

function catalogReadingAdapter(pool: pg.Pool): PrismaPg {
  const charColumns = new Set<string>();
  const query = pool.query.bind(pool);
  Object.assign(pool, {
    async query(config: pg.QueryConfig, values?: unknown[]): Promise<pg.QueryResult> {
      const result = await query(config, values);
      for (const field of result.fields ?? []) {
        if (field.dataTypeID === CHAR) charColumns.add(config.text + field.name);
        field.dataTypeID = TEXT_TYPES[field.dataTypeID] ?? field.dataTypeID;
      }
      return result;
    },
  });

  const factory = new PrismaPg(pool);
  const connect = factory.connect.bind(factory);
  factory.connect = async () => {
    const adapter = await connect();
    const queryRaw = adapter.queryRaw.bind(adapter);
    adapter.queryRaw = async (statement) => {
      const result = await queryRaw(statement);
      result.columnTypes = result.columnTypes.map((type, index) =>
        charColumns.has(statement.sql + result.columnNames[index]) ? ColumnTypeEnum.Character : type,
      );
      return result;
    };
    return adapter;
  };
  return factory;
}
