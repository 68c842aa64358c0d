import { Database } from '../db/database.ts';
import { hasEmbeddedData } from '../db/embedded/server.ts';
import { inspectSchema } from '../db/migrations.ts';
import { type Deployment, deploymentsOf } from '../host/config.ts';
import { assertInstancesFit } from '../host/services/deployment-check.ts';
import { Shapes } from '../host/services/shapes.ts';
import { isFinished, NO_VERSION } from '../persistence/contract/instance.ts';
import type { StatusCount } from '../persistence/contract/store.ts';
import { assertCanRead } from '../persistence/encryption/farm-keys.ts';
import { Keyring, keysIn } from '../persistence/encryption/keyring.ts';
import { PostgresStore } from '../persistence/postgres/store.ts';
import { loadConfig } from './config-file.ts';
import { outsideDatabases, readEnvironment, withDatabases } from './environment.ts';

/** Fails if a host with this config would not start, or would leave instances of its services behind. It changes nothing. */
export async function runCheck(options: { config: string }): Promise<void> {
  const environment = readEnvironment();
  const deployments = deploymentsOf((await loadConfig(options.config)).default);
  console.log(`The definitions load: ${deployments.map(describe).join(', ')}.`);
  if (!outsideDatabases(environment) && !hasEmbeddedData(environment.PERDURE_HOME)) {
    console.log(
      'There is no database here, so no instance was checked. Set PERDURE_DATABASE_URL to check against a farm.',
    );
    return;
  }

  await withDatabases(environment, async (urls) => {
    const database = new Database('persistence', urls.persistence);
    await checkInstances(database, deployments).finally(() => database.close());
    console.log(`Every unfinished instance of these services in ${database.address} can go on.`);
  });
}

async function checkInstances(database: Database, deployments: readonly Deployment[]): Promise<void> {
  const schema = await inspectSchema('persistence', database.sql);
  if (schema.kind === 'empty') return;
  if (schema.kind === 'unusable') throw new Error(`The database cannot be used. ${schema.cause}`);
  if (schema.kind === 'behind')
    throw new Error('The database is of an earlier Perdure. Run `perdure db migrate`, and check again.');

  const keyring = new Keyring(keysIn(process.env));
  await assertCanRead(database.sql, keyring);
  const store = new PostgresStore(database, { id: '', server: '' }, database, keyring);
  const services = deployments.map((deployment) => ({ deployment, shapes: new Shapes(deployment.versions) }));
  await assertInstancesFit(services, store, Date.now(), true);
  assertNoVersionIsDropped(deployments, await store.count());
}

function assertNoVersionIsDropped(deployments: readonly Deployment[], counts: readonly StatusCount[]): void {
  const lines = counts.flatMap(({ service, version, status, count }) => {
    const kept = deployments.find(({ name }) => name === service)?.versions;
    const isDropped = version !== NO_VERSION && kept?.every((own) => own.version !== version);
    return isDropped && !isFinished(status)
      ? `Version ${version} of ${service} has ${count} ${status} instances, and is not in this config.`
      : [];
  });
  if (lines.length > 0) throw new Error([...lines, 'Keep each version until they have ended or migrated.'].join('\n'));
}

function describe({ name, versions }: Deployment): string {
  return [name, ...versions.map(({ version }) => `v${version}`)].join(' ');
}
