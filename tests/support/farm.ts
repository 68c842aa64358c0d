import { resolve } from 'node:path';
import { expect, vi } from 'vitest';
import { createDatabase, query } from './database.ts';
import { newFolder } from './folders.ts';
import { adminApi, EXAMPLES, launchConsole, launchHost, runCommand } from './processes.ts';

export const EXPENSES = 'acme/finance/ExpenseReport';
export const TASKS = resolve('tests/fixtures/tasks.config.ts');
export const LAB = resolve('tests/fixtures/lab.config.ts');

/** Like `expect.poll`, but also outside a test. */
export function eventually(read, expected) {
  return vi.waitFor(async () => expect(await read()).toEqual(expected), { timeout: 30_000, interval: 25 });
}

/** A host and a console as real processes on a database of their own, with an administrator's token. */
export async function startFarm({ config = EXAMPLES, variables: given = {} } = {}) {
  const variables = {
    PERDURE_DATABASE_URL: await createDatabase(),
    PERDURE_HOME: newFolder(),
    PERDURE_SERVER: 'web-1',
    ...given,
  };
  const [host, console, { stdout: token }] = await Promise.all([
    launchHost(variables, config),
    launchConsole(variables),
    runCommand(['tokens', 'create', '--name', 'tests', '--role', 'administrator'], variables),
  ]);

  const farm = {
    variables,
    host,
    console,
    api: adminApi(console.url, token.trim()),
    sql: (text, values = undefined) => query(variables.PERDURE_DATABASE_URL, text, values),
    cli: (args, options = {}) => runCommand(args, variables, options),
    apiAs: async (role, scope = 'farm') =>
      adminApi(farm.console.url, (await farm.api.post('/tokens', { name: `${role} on ${scope}`, role, scope })).token),

    async restartHost(signal = 'SIGKILL', newConfig = config) {
      await farm.host.stop(signal);
      farm.host = await launchHost(variables, newConfig);
    },
    /** Resolves once every live host says that it has applied the change. */
    async configure(scope, values) {
      await farm.api.patch(`/settings?scope=${scope}`, values);
      await farm.applied();
    },
    async applied() {
      const isApplied = async () =>
        (await farm.api.get('/servers')).items.every(
          ({ state, hasAppliedSettings }) => state !== 'alive' || hasAppliedSettings,
        );
      await eventually(isApplied, true);
    },
    shipped: () => eventually(() => farm.sql('select from perdure.outbox limit 1'), []),
    reaches: (instance, status) =>
      eventually(async () => (await farm.api.get(`/instances/${instance}`)).status, status),

    async submit(amount = 40, description = 'Taxi') {
      const { status, body, instance } = await farm.host.call(`${EXPENSES}/Submit`, { amount, description });
      expect(status).toBe(200);
      return {
        instance,
        id: body.id,
        decide: (approved = false) => farm.host.call(`${EXPENSES}/Decide`, { id: body.id, approved }),
      };
    },
    /** Every item of a list of the admin API, over all its pages. */
    async all(path) {
      const items = [];
      for (let cursor = ''; cursor !== null; ) {
        const page = await farm.api.get(`${path}${path.includes('?') ? '&' : '?'}cursor=${cursor}`);
        items.push(...page.items);
        cursor = page.nextCursor;
      }
      return items;
    },
    async bulk(input) {
      const { id } = await farm.api.post('/bulk', input);
      await eventually(async () => (await farm.api.get(`/bulk/${id}`)).finished, true);
      return farm.api.get(`/bulk/${id}`);
    },
  };
  return farm;
}

/** Runs `task` for each number below `count`, so many at a time. */
export async function inParallel(count: number, task, width = 16) {
  const results = [];
  let next = 0;
  const work = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await task(index);
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}
