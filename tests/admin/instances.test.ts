import { expect, test } from 'vitest';
import { setBankDown } from '../../examples/payment/bank.ts';
import { inParallel, LAB, startFarm } from '../support/farm.ts';
import { launchConsole } from '../support/processes.ts';

const farm = await startFarm({ config: LAB });
const { api } = farm;
const place = async (id, total = 1) => (await farm.host.call('lab/shop/Order/Place', { id, total })).instance;
const pay = async (reference) => (await farm.host.call('acme/finance/Payment/Pay', { reference, amount: 5 })).instance;
const SHOP = 'scope=app:lab/shop';

// Every other order lives in the host's memory, so that each filter and order is tried on both, and on their merge.
const totals = [5, 7000, 30, 5000, 12.5, 7000, 900, 1, 64, 8000, 2, 5000];
const orders = [];
for (const half of [0, 1]) {
  await farm.configure('app:lab/shop', { persistence: half === 1 });
  for (const [index, total] of totals.entries())
    if (index % 2 === half) orders.push({ id: await place(`order-${index}`, total), total });
}

test.for([
  ['total > 5000', (total) => total > 5000],
  ['total>=5000', (total) => total >= 5000],
  ['total = 7000', (total) => total === 7000],
  ['total <> 7000', (total) => total !== 7000],
  ['total < 12.5', (total) => total < 12.5],
])('the filter %s lists and counts the same instances in the database and in memory', async ([where, holds]) => {
  const list = await api.get(`/instances?${SHOP}&where=${encodeURIComponent(where)}`);
  const expected = orders.filter(({ total }) => holds(total)).map(({ id }) => id);
  expect(list.items.map(({ id }) => id).sort()).toEqual(expected.sort());
  expect(list.total).toBe(expected.length);
});

test('a number with two readings is refused', async () => {
  expect((await api.raw('GET', '/instances?where=total>5,000')).body.detail).toMatch(
    /"5,000" could be more than one number/,
  );
});

test('every order pages through every instance once', async () => {
  const fields = {
    created: 'id',
    updated: 'updatedAt',
    due: 'dueAt',
    service: 'service',
    version: 'version',
    status: 'status',
    server: 'server',
  };
  await Promise.all(
    [...Object.keys(fields), 'var.total', 'var.absent'].flatMap((field) =>
      ['', '-'].map(async (sign) => {
        const rows = await farm.all(`/instances?${SHOP}&sort=${sign}${field}&limit=5`);
        const values = rows.map((row) => row[fields[field]] ?? row.promoted[field.slice(4)] ?? 0);
        const sorted = values.toSorted((a, b) => (a < b ? -1 : Number(a > b)));
        expect(values, sign + field).toEqual(sign ? sorted.reverse() : sorted);
        expect(rows.map(({ id }) => id).sort(), sign + field).toEqual(orders.map(({ id }) => id).sort());
      }),
    ),
  );
});

test('each other filter narrows the list, and groups count it', async () => {
  const now = Date.now();
  const count = async (filter) => (await api.get(`/instances?${SHOP}&${filter}`)).total;
  const at = (offset) => new Date(now + offset).toISOString();
  const expected = {
    'activity=Ship': 12,
    'activity=Place': 0,
    'version=1': 12,
    'version=2': 0,
    'server=web-1': 12,
    'server=web-2': 0,
    'storage=host': 6,
    'status=IDLE,Canceled': 12,
    'key=order-2': 1,
    'key=order-3': 1,
    [`createdTo=${at(0)}`]: 12,
    [`createdFrom=${at(0)}`]: 0,
    [`updatedFrom=${at(0)}`]: 0,
    [`dueTo=${at(3_600_000)}`]: 0,
    [`dueFrom=${at(3_600_000)}`]: 12,
  };
  expect(
    Object.fromEntries(await Promise.all(Object.keys(expected).map(async (filter) => [filter, await count(filter)]))),
  ).toEqual(expected);
  expect((await api.get(`/instances?${SHOP}&group=status`)).groups).toEqual([{ value: 'idle', count: 12 }]);
  expect((await api.get(`/instances?${SHOP}&group=activity`)).groups).toEqual(
    expect.arrayContaining([
      { value: 'Ship', count: 12 },
      { value: 'Give up', count: 12 },
    ]),
  );
});

test('one search takes a pasted id, a key or a promoted value', async () => {
  const report = await farm.submit(4321.5);
  const find = async (text) =>
    (await api.get(`/search?text=${encodeURIComponent(text)}`)).items.map(({ id, foundBy }) => `${foundBy} ${id}`);
  expect(await Promise.all([` {${report.instance.toUpperCase()}} `, report.id, '4321.5', 'nothing'].map(find))).toEqual(
    [[`id ${report.instance}`], [`key ${report.instance}`], [`amount ${report.instance}`], []],
  );
});

test('an export holds every match, and no cell that a spreadsheet would run', async () => {
  await farm.host.call('acme/office/DocumentCheck/Check', { title: '=1+1, "é"', text: '', to: 'a@example.com' });
  expect(await api.get('/instances/export?scope=app:acme/office')).toContain(`"'=1+1, ""é"""`);
  expect((await api.get(`/instances/export?${SHOP}&format=jsonl`)).trim().split('\n')).toHaveLength(12);
});

test.concurrent('variables can be edited only while suspended and only to fit the schema, and a mask is never written back', async ({
  expect,
}) => {
  const deposit = { id: 'edit', note: 'n', label: 'l', pin: '4711', error: 'Jammed' };
  const { instanceId: id } = await api.post('/services/Vault/operations/Deposit', { request: deposit });
  await farm.reaches(id, 'suspended');
  const { variables, revision } = await api.get(`/instances/${id}`);
  const edit = (changes, more = {}) => api.raw('PATCH', `/instances/${id}/variables`, { changes, ...more });

  expect((await edit({ note: 5 })).body.detail).toMatch(/^note: .*expected string/);
  const changes = { ...variables, note: 'Fixed', error: null, opened: '2027-01-31T09:00:00+01:00' };
  expect((await edit(changes, { revision })).body.after).toMatchObject({
    note: 'Fixed',
    pin: '••••••',
    opened: '2027-01-31T08:00:00.000Z',
  });
  expect((await edit({ note: 'Stale' }, { revision })).body.detail).toMatch(/has changed since/);

  await api.post(`/instances/${id}/resume`);
  await farm.reaches(id, 'idle');
  expect((await edit({ note: 'Late' })).status).toBe(409);
  expect((await api.post('/services/Vault/operations/Open', { request: { id: 'other' }, instance: id })).status).toBe(
    404,
  );
  expect((await api.post('/services/Vault/operations/Open', { request: { id: 'edit' }, instance: id })).body).toEqual({
    pin: '••••••',
    note: 'Fixed',
  });
  expect((await farm.sql('select state from perdure.instances where id = $1', [id]))[0].state).toContain('"4711"');
});

test.concurrent('a timer can be fired now', async ({ expect }) => {
  const { instance } = await farm.submit();
  const { frame } = (await api.get(`/instances/${instance}`)).waits.find(({ kind }) => kind === 'timer');
  await api.post(`/instances/${instance}/timers/${frame}/fire`);
  await farm.reaches(instance, 'completed');
  expect((await api.get(`/instances/${instance}`)).variables.status).toBe('expired');
});

test.concurrent('a bulk suspend replaces no reason, and a bulk resume repairs what a fault suspended but leaves the holds of operators unless the filter names them', async ({
  expect,
}) => {
  setBankDown(farm.variables.PERDURE_HOME, true);
  const payments = await inParallel(5, (n) => pay(`late-${n}`));
  for (const id of payments) await farm.reaches(id, 'suspended');
  await api.post(`/instances/${payments[0]}/suspend`, { reason: 'Looks like fraud' });
  setBankDown(farm.variables.PERDURE_HOME, false);

  const filter = { scope: 'service:acme/finance/Payment', status: 'suspended' };
  const before = await api.get('/instances?service=Payment&status=suspended');
  expect(await farm.bulk({ command: 'suspend', filter, reason: 'All of them' })).toMatchObject({
    done: 0,
    leftovers: [
      { count: 4, reason: 'A fault has suspended it already. That reason stays.' },
      { count: 1, reason: 'An operator holds it already. That reason stays.' },
    ],
  });
  expect(await api.get('/instances?service=Payment&status=suspended')).toEqual(before);

  expect(await farm.bulk({ command: 'resume', filter })).toMatchObject({
    matched: 5,
    done: 4,
    skipped: 1,
    failed: 0,
    leftovers: [{ examples: [payments[0]] }],
  });
  for (const id of payments.slice(1)) await farm.reaches(id, 'completed');
  expect(await farm.bulk({ command: 'resume', filter: { ...filter, cause: 'operator' } })).toMatchObject({
    matched: 1,
    done: 1,
  });
  await farm.reaches(payments[0], 'completed');
  expect(await farm.sql('select from examples.transfers')).toHaveLength(5);
});

test('bulk reaches instances in memory too', async () => {
  expect(await farm.bulk({ command: 'suspend', filter: { scope: 'app:lab/shop' } })).toMatchObject({
    matched: 12,
    done: 12,
  });
  expect((await api.get(`/instances?${SHOP}&status=suspended&cause=operator`)).total).toBe(12);
});

test('a bulk command on a preview touches just what was counted, once, and only for whoever counted', async () => {
  const filter = { where: 'total = 31337' };
  const counted = [await place('counted-1', 31337), await place('counted-2', 31337)];
  const { matched, preview } = await api.post('/bulk/preview', { filter, hold: true });
  await inParallel(10, (n) => place(`arrived-${n}`, 31337));

  const order = { command: 'terminate', preview };
  expect((await (await farm.apiAs('operator')).raw('POST', '/bulk', order)).status).toBe(404);
  expect([matched, await farm.bulk(order)]).toMatchObject([2, { matched: 2, done: 2 }]);
  expect(
    (await api.get('/instances?where=total=31337&status=terminated&sort=created')).items.map(({ id }) => id),
  ).toEqual(counted);
  expect((await api.raw('POST', '/bulk', order)).status).toBe(404);

  const stale = await api.post('/bulk/preview', { filter, hold: true });
  await farm.sql('update perdure.bulk_previews set expires_at = now()');
  expect((await api.raw('POST', '/bulk', { ...order, preview: stale.preview })).body.detail).toMatch(/Count again/);
  await expect.poll(() => farm.sql('select from perdure.bulk_targets where bulk_id = $1', [stale.preview])).toEqual([]);
});

test('a paced bulk command goes on after its console is killed, and a stopped one skips the rest', async () => {
  const ids = await inParallel(40, (n) => place(`paced-${n}`));
  const { id } = await api.post('/bulk', { command: 'suspend', filter: { ids }, perSecond: 16 });
  await expect.poll(async () => (await api.get(`/bulk/${id}`)).done).toBeGreaterThan(0);
  await farm.console.stop('SIGKILL');
  expect(await farm.sql('select from perdure.bulk_commands where finished_at is null')).toHaveLength(1);
  farm.console = await launchConsole({ ...farm.variables, PERDURE_CONSOLE_PORT: new URL(farm.console.url).port });
  await expect.poll(() => api.get(`/bulk/${id}`)).toMatchObject({ finished: true, matched: 40, done: 40 });

  const slow = await api.post('/bulk', { command: 'resume', filter: { ids }, perSecond: 2 });
  await expect.poll(async () => (await api.get(`/bulk/${slow.id}`)).done).toBeGreaterThan(0);
  const { done, skipped } = await api.post(`/bulk/${slow.id}/stop`);
  expect(done + skipped).toBe(40);
  expect((await api.get(`/instances?ids=${ids}&status=suspended`)).total).toBe(skipped);
});

test('for every status and command, bulk does exactly what single does, while no host runs', async () => {
  const COMMANDS = ['suspend', 'resume', 'cancel', 'terminate', 'delete'];
  const ways = {
    idle: () => {},
    suspended: (id) => api.post(`/instances/${id}/suspend`),
    completed: (_id, key) => farm.host.call('lab/shop/Order/Ship', { id: key }),
    cancelled: (id) => api.post(`/instances/${id}/cancel`).then(() => farm.reaches(id, 'cancelled')),
    terminated: (id) => api.post(`/instances/${id}/terminate`),
    active: () => {},
  };
  const cases = Object.keys(ways).flatMap((status) => COMMANDS.map((command) => ({ status, command, pair: [] })));
  await inParallel(cases.length * 2, async (n) => {
    const id = await place(`pair-${n}`);
    cases[n >> 1].pair.push(id);
    await ways[cases[n >> 1].status](id, `pair-${n}`);
  });
  await farm.host.stop();
  for (const id of cases.filter(({ status }) => status === 'active').flatMap(({ pair }) => pair))
    await api.post(`/instances/${id}/cancel`);

  const table = {};
  await inParallel(cases.length, async (n) => {
    const { status, command, pair } = cases[n];
    const single = await api.raw('POST', `/instances/${pair[0]}/${command}`, { reason: 'Why' });
    const bulk = await farm.bulk({ command, filter: { ids: [pair[1]] }, reason: 'Why' });
    const [one, other] = await Promise.all(
      pair.map((id) =>
        farm.sql(
          `select status, suspension - 'at' as suspension, cancel_requested, reason, revision, waiting
           from perdure.instances where id = $1`,
          [id],
        ),
      ),
    );
    // Only someone who names the one instance replaces its hold.
    const isLeft = command === 'suspend' && status === 'suspended';
    expect(other, `${command} ${status}`).toEqual(
      isLeft ? [{ ...one[0], suspension: { ...one[0].suspension, reason: '' } }] : one,
    );
    expect(bulk.skipped, `${command} ${status}`).toBe(
      Number(isLeft || single.status === 409 || single.body.unchanged !== null),
    );
    table[status] = Object.assign(table[status] ?? [], {
      [COMMANDS.indexOf(command)]: single.status === 409 ? 'refused' : (one[0]?.status ?? 'gone'),
    });
  });

  const finished = ['refused', 'refused', 'refused', 'refused', 'gone'];
  expect(table).toEqual({
    active: ['suspended', 'active', 'active', 'terminated', 'refused'],
    idle: ['suspended', 'idle', 'active', 'terminated', 'refused'],
    suspended: ['suspended', 'idle', 'active', 'terminated', 'refused'],
    ...{ completed: finished, cancelled: finished, terminated: finished },
  });
  const counted = await farm.sql(
    'select service, status, sum(delta)::int as count from perdure.status_deltas group by 1, 2 having sum(delta) <> 0 order by 1, 2',
  );
  expect(counted).toEqual(
    await farm.sql(
      'select service collate "default", status, count(*)::int from perdure.instances group by 1, 2 order by 1, 2',
    ),
  );
});
