import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, startFarm } from '../support/farm.ts';
import { launchConsole, launchHost, runCommand } from '../support/processes.ts';

const CONFIG = resolve('tests/fixtures/secret.config.ts');
const [OLD, NEW] = await Promise.all(
  [1, 2].map(async () => (await runCommand(['encryption', 'new-key'])).stdout.trim()),
);

const farm = await startFarm({ config: CONFIG });
const withKeys = (key = '', others = '') => ({
  ...farm.variables,
  PERDURE_ENCRYPTION_KEY: key,
  PERDURE_DECRYPTION_KEYS: others,
});
const call = (operation, body, key = undefined) =>
  farm.host.call(`bank/cards/Wallet/${operation}`, body, key && { 'idempotency-key': key });
const encryption = (variables, ...args) => runCommand(['encryption', ...args], variables);

async function restart(variables) {
  await Promise.all([farm.host.stop(), farm.console.stop()]);
  [farm.host, farm.console] = await Promise.all([
    launchHost(variables, CONFIG),
    launchConsole({ ...variables, PERDURE_CONSOLE_PORT: new URL(farm.console.url).port }),
  ]);
}

/** A wallet that waits, with a kept reply and a message in its inbox. */
async function open(id) {
  const { instance } = await call('Open', { id, card: `card-of-${id}` }, id);
  expect((await call('Spare', { id, card: `card-of-spare-${id}` })).status).toBe(202);
  await eventually(async () => (await farm.api.get(`/instances/${instance}`)).activities, ['Close']);
  return instance;
}

async function finish(id, instance) {
  expect((await call('Open', { id, card: `card-of-${id}` }, id)).body).toEqual({ card: `card-of-${id}` });
  expect((await farm.api.get(`/instances/${instance}`)).variables).toMatchObject({ note: 'plain' });
  expect((await farm.api.get(`/instances/${instance}/messages`)).items).toMatchObject([{ operation: 'Spare' }]);
  await farm.api.post('/services/Wallet/operations/Close', { request: { id } });
  await farm.reaches(instance, 'completed');
  expect((await call('Cards', { id })).body).toEqual([`card-of-${id}`, `card-of-spare-${id}`]);
}

const TABLES = await farm.sql(
  "select table_schema || '.' || table_name as name from information_schema.tables where table_schema like 'perdure%'",
);

async function tablesWithCards() {
  const found = await Promise.all(
    TABLES.map(({ name }) =>
      farm.sql(`select '${name}' as name from ${name} t where t::text like '%card-of-%' limit 1`),
    ),
  );
  return found
    .flat()
    .map(({ name }) => name)
    .sort();
}

const instances = {};

test('a key cannot be brought in beside a running host that could not read it', async () => {
  for (const id of ['a', 'b', 'c']) instances[id] = await open(id);
  expect(await tablesWithCards()).toEqual(['perdure.answers', 'perdure.inbox', 'perdure.instances']);
  await expect(launchHost(withKeys(OLD), CONFIG)).rejects.toThrow('The host on web-1 could not read');
  await expect(launchHost(withKeys('hunter2'), CONFIG)).rejects.toThrow(/must be 32 random bytes(?!.*hunter2)/s);
});

test('with a key, rows from before still open, and once they are rewritten no table has a sensitive value', async () => {
  await restart(withKeys(OLD));
  await finish('a', instances.a);
  expect(await encryption(withKeys(OLD), 'rewrite')).toMatchObject({ code: 0, stderr: '' });

  // Rows that live for a moment only are seen as they are written.
  await farm.sql(`
    create table public.written (line text);
    create function public.note() returns trigger language plpgsql as $$ begin insert into public.written values (new::text); return null; end $$`);
  // One transaction that locked all these tables could deadlock with the running host.
  for (const table of ['instances', 'inbox', 'answers', 'host_requests', 'outbox'])
    await farm.sql(
      `create trigger note after insert or update on perdure.${table} for each row execute function public.note()`,
    );
  await farm.configure('farm', { monitoring: 'troubleshooting' });
  instances.d = await open('d');
  await farm.api.post('/services/Wallet/operations/Open', { request: { id: 'e', card: 'card-of-e' } });
  await farm.api.post('/schedules/Check/Yearly/run', {});
  await eventually(
    async () => (await farm.sql("select from public.written where line like '%,start,%'")).length >= 3,
    true,
  );

  expect(await farm.sql("select line from public.written where line like '%card-of-%'")).toEqual([]);
  expect(await tablesWithCards()).toEqual([]);
});

test('a process with no key or the wrong one refuses to start, and suspends nothing', async () => {
  const refusal = /encrypted with the key \w{8}, which is in neither/;
  for (const variables of [withKeys(), withKeys(NEW)]) {
    await expect(launchHost(variables, CONFIG)).rejects.toThrow(refusal);
    await expect(launchConsole(variables)).rejects.toThrow(refusal);
    for (const command of [
      ['check', '--config', CONFIG],
      ['encryption', 'rewrite'],
    ])
      expect((await runCommand(command, variables)).code).toBe(1);
  }
  expect((await farm.api.get('/instances?status=suspended')).total).toBe(0);
});

test('a key is rotated while the farm serves, and the old one can then go', async () => {
  await restart(withKeys(OLD, NEW));
  const second = await launchHost(withKeys(NEW, OLD), CONFIG);
  expect((await encryption(withKeys(NEW, OLD), 'rewrite')).stderr).toContain('has another PERDURE_ENCRYPTION_KEY');
  await Promise.all([restart(withKeys(NEW, OLD)), second.stop()]);

  const [rewritten] = await Promise.all([encryption(withKeys(NEW, OLD), 'rewrite'), finish('b', instances.b)]);
  expect(rewritten.stdout).toMatch(
    /^With the key (\w{8}), the encryption key: \d+\nThe keys that a host or a console needs: \1.\n$/,
  );
  await restart(withKeys(NEW));
  await finish('c', instances.c);
});

test('a running host that meets an unknown key answers 503 and suspends nothing, but a state from another row is refused', async () => {
  const swap = (from, to) =>
    farm.sql('update perdure.instances set state = replace(state, $2, $3), revision = revision + 1 where id = $1', [
      instances.d,
      from,
      to,
    ]);
  const [{ prefix }] = await farm.sql('select left(state, 14) as prefix from perdure.instances where id = $1', [
    instances.d,
  ]);
  await swap(prefix, 'enc1:00000000:');
  expect((await call('Close', { id: 'd' })).status).toBe(503);
  expect((await farm.api.raw('GET', `/instances/${instances.d}`)).body).toMatchObject({
    status: 503,
    code: 'missing-key',
    detail: expect.stringContaining('the key 00000000'),
  });
  await swap('enc1:00000000:', prefix);
  await finish('d', instances.d);

  const [victim, other] = [await open('f'), await open('g')];
  await farm.sql(
    'update perdure.instances set state = (select state from perdure.instances where id = $2), revision = revision + 1 where id = $1',
    [victim, other],
  );
  await call('Close', { id: 'f' });
  await farm.reaches(victim, 'suspended');
  await farm.sql('delete from perdure.instances where id = $1', [victim]);
  instances.g = other;
});

test('encryption can be turned off again', async () => {
  await restart(withKeys('', NEW));
  expect((await encryption(withKeys('', NEW), 'rewrite')).stderr).toContain('--in-clear');
  expect((await encryption(withKeys('', NEW), 'rewrite', '--in-clear')).stdout).toMatch(/^In clear: \d+\n.*none/);
  await restart(withKeys());
  await finish('g', instances.g);
});
