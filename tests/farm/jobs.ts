import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Database } from '../../lib/db/database.ts';
import { PostgresStore } from '../../lib/persistence/postgres/store.ts';
import { createDatabase, query } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { createLink } from '../support/link.ts';
import { launchHost } from '../support/processes.ts';

export const JOBS = resolve('tests/farm/jobs.config.ts');
export const JOB = 'test/jobs/Job';

/** A database with these settings, on which a test starts hosts of the Job service. They end with the test. */
export async function jobFarm(settings = {}, givenUrl = undefined) {
  const url = givenUrl ?? (await createDatabase());
  const home = newFolder();
  const variables = { PERDURE_DATABASE_URL: url, PERDURE_HOME: home };
  const sql = (text, values = undefined) => query(url, text, values);
  writeFileSync(join(home, 'runs'), '');
  for (const [name, value] of Object.entries(settings)) {
    await sql("insert into perdure.settings (scope, name, value) values ('farm', $1, $2)", [
      name,
      JSON.stringify(value),
    ]);
  }

  const row = async (key) =>
    (await sql('select i.* from perdure.instances i join perdure.keys on instance_id = id where value = $1', [key]))[0];

  const farm = {
    variables,
    sql,
    row,
    reaches: (key, status, options = {}) => expect.poll(async () => (await row(key))?.status, options).toBe(status),
    async cancel(key) {
      const database = new Database('persistence', url);
      const store = new PostgresStore(database, { id: randomUUID(), server: 'console' });
      const command = { name: 'cancel', reason: '', by: 'test', at: Date.now() };
      await store.command([(await row(key)).id], command).finally(() => database.close());
    },
    openGate: () => writeFileSync(join(home, 'gate'), ''),
    /** Such as `Work on web-1`, in order. */
    runsOf: (wanted) =>
      readFileSync(join(home, 'runs'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .flatMap(({ key, step, server }) => (key === wanted ? `${step} on ${server}` : [])),

    async host(name, more = {}) {
      const host = await launchHost({ ...variables, PERDURE_SERVER: name, ...more }, JOBS);
      onTestFinished(() => host.stop('SIGKILL'));
      const operation =
        (name) =>
        (key, fields = {}, idempotencyKey = undefined) =>
          host.call(`${JOB}/${name}`, { key, ...fields }, idempotencyKey ? { 'idempotency-key': idempotencyKey } : {});
      return Object.assign(host, { start: operation('Start'), finish: operation('Finish') });
    },

    async linkedHost(name) {
      const link = await createLink(() => Number(new URL(url).port));
      onTestFinished(link.close);
      return { link, host: await farm.host(name, { PERDURE_DATABASE_URL: url.replace(/:\d+\//, `:${link.port}/`) }) };
    },
  };
  return farm;
}
