import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { setBankDown } from '../../examples/payment/bank.ts';
import { connect, disconnect } from '../../lib/db/database.ts';
import { purgeRecords } from '../../lib/duties/purge.ts';
import { METRICS } from '../../lib/tracking/metrics.ts';
import { createDatabase, setDatabaseUp } from '../support/database.ts';
import { EXPENSES, inParallel, LAB, startFarm } from '../support/farm.ts';
import { launchHost } from '../support/processes.ts';
import { listen } from '../support/servers.ts';

const trackingUrl = await createDatabase();
const farm = await startFarm({ config: LAB, variables: { PERDURE_TRACKING_URL: trackingUrl } });
const { api } = farm;
const figures = async (scope = 'farm') => {
  const { calls, instances } = await api.get(`/dashboard?scope=${scope}`);
  return Object.fromEntries(Object.keys(METRICS).map((metric) => [metric, calls[metric] ?? instances[metric]]));
};

async function expectFiguresToEqualTheirRows(scope) {
  for (const [metric, count] of Object.entries(await figures(scope))) {
    const ids = (await farm.all(`/events?scope=${scope}&type=${METRICS[metric]}&limit=97`)).map(({ id }) => id);
    expect([ids.length, new Set(ids).size], metric).toEqual([count, count]);
  }
}

test("after a mixed load with faults and a kill -9, each figure equals the load's own count, and the rows behind it", async () => {
  await farm.configure('farm', { lease: '2s' });
  setBankDown(farm.variables.PERDURE_HOME, true);
  const [REPORTS, APPROVED, DENIED] = [120, 30, 60];
  const insist = async (operation, body, key) => {
    for (;;) {
      const answer = await farm.host
        .call(`${EXPENSES}/${operation}`, body, { 'idempotency-key': key })
        .catch(() => sleep(50));
      if (answer) return answer;
    }
  };

  let restart: Promise<void>;
  await inParallel(REPORTS, async (n) => {
    if (n === REPORTS / 2) restart = farm.restartHost('SIGKILL');
    const { body } = await insist('Submit', { amount: n + 1, description: '' }, `submit-${n}`);
    if (n % 4 < 3)
      expect((await insist('Decide', { id: body.id, approved: n % 4 === 0 }, `decide-${n}`)).status).toBe(200);
  });
  await restart;
  for (const id of ['a', 'b', 'c']) await farm.host.call(`${EXPENSES}/Decide`, { id, approved: true });
  await expect
    .poll(async () => (await api.get('/dashboard')).persisted)
    .toEqual({ active: 0, idle: REPORTS - APPROVED - DENIED, suspended: APPROVED });

  const whileDown = {
    completed: REPORTS + APPROVED + DENIED + APPROVED,
    errors: 3,
    throttled: 0,
    activations: REPORTS + APPROVED,
    failures: APPROVED,
  };
  await expect.poll(figures).toEqual({ ...whileDown, recovered: 0, completions: APPROVED + DENIED });
  const dashboard = await api.get('/dashboard');
  expect(dashboard.instances.faults).toEqual([
    { service: 'Payment', activity: 'Transfer money', code: 'BankUnavailable', count: APPROVED },
  ]);
  expect(dashboard.calls.errorsByKind).toEqual([{ name: 'instance-not-found', count: 3 }]);
  expect(dashboard.topServices.activations).toEqual([
    { name: 'ExpenseReport', count: REPORTS },
    { name: 'Payment', count: APPROVED },
  ]);

  setBankDown(farm.variables.PERDURE_HOME, false);
  await farm.bulk({ command: 'resume', filter: { status: 'suspended' } });
  const atLast = { ...whileDown, recovered: APPROVED, completions: 2 * APPROVED + DENIED };
  await expect.poll(figures).toEqual(atLast);
  for (const period of ['24h', '30d'])
    expect((await api.get(`/dashboard?period=${period}`)).calls.completed).toBe(atLast.completed);
  for (const scope of ['farm', 'service:acme/finance/Payment', 'server:web-1'])
    await expectFiguresToEqualTheirRows(scope);

  const durations = (await farm.all('/events?type=call.completed&limit=1000'))
    .map(({ duration }) => duration)
    .sort((a, b) => a - b);
  expect(dashboard.calls.latency.p95 / durations[Math.ceil(durations.length * 0.95) - 1]).toBeCloseTo(1, 0.9);
  expect(await farm.all('/tracked-instances?outcome=unfinished')).toHaveLength(REPORTS - APPROVED - DENIED);
  expect((await api.get('/events/export?type=instance.faulted')).trim().split('\n')).toHaveLength(APPROVED + 1);
});

test('with the tracking database down, workflows go on and the console says why; then every record arrives once', async () => {
  const before = await figures();
  await api.post('/alerts/rules', { kind: 'tracking-backlog', threshold: 1 });
  await setDatabaseUp(trackingUrl, false);
  await farm.restartHost('SIGTERM');
  await inParallel(20, async () => (await farm.submit()).decide());
  await farm.host.call(`${EXPENSES}/Submit`, {});

  expect((await api.raw('GET', '/dashboard')).body).toMatchObject({
    status: 503,
    detail: expect.stringMatching(/^The tracking database at .* cannot be reached/),
  });
  expect(await api.get('/databases')).toMatchObject({
    items: [{ problem: null }, { problem: expect.stringContaining('cannot be reached') }],
  });
  await expect
    .poll(async () => (await api.get('/alerts')).items)
    .toMatchObject([{ kind: 'tracking-backlog', clearedAt: null }]);

  // As if a shipper had died after the records arrived, and before it had taken them out of the outbox.
  const waiting = await farm.sql('select entries from perdure.outbox');
  await setDatabaseUp(trackingUrl, true);
  await farm.shipped();
  await farm.sql('insert into perdure.outbox (entries) select unnest($1::text[])', [
    waiting.map(({ entries }) => entries),
  ]);
  await farm.shipped();
  const { completed, errors, activations, completions } = before;
  await expect.poll(figures).toEqual({
    ...before,
    completed: completed + 40,
    errors: errors + 1,
    activations: activations + 20,
    completions: completions + 20,
  });
  await expectFiguresToEqualTheirRows('farm');
});

test("a caller's trace is passed on, and a send to another server is one waterfall", async () => {
  await farm.configure('farm', { monitoring: 'end-to-end' });
  const other = await launchHost(
    { ...farm.variables, PERDURE_SERVER: 'web-2', LAB_PAYMENT_URL: `${farm.host.url}/acme/finance/Payment` },
    LAB,
  );
  const [{ id }, trace] = [await farm.submit(), '4bf92f3577b34da6a3ce929d0e0e4736'];
  await other.call(`${EXPENSES}/Decide`, { id, approved: true }, { traceparent: `00-${trace}-00f067aa0ba902b7-01` });

  const outline = async () =>
    (await api.raw('GET', `/traces/${trace}`)).body.spans?.map(
      ({ depth, kind, name, server }) => `${depth} ${kind} ${name} ${server}`,
    );
  await expect
    .poll(outline)
    .toEqual([
      '0 call Decide web-2',
      '1 step Record outcome web-2',
      '1 send Request payment web-2',
      '2 call Pay web-1',
      '3 step Transfer money web-1',
    ]);
  await other.stop('SIGKILL');
});

test.concurrent('an alert posts to its webhook once when it opens and once when it clears, with retries', async ({
  expect,
}) => {
  const posts = [];
  const webhook = createServer(async (request, response) => {
    posts.push(await json(request));
    response.writeHead(posts.length === 1 ? 500 : 204).end();
  });

  await api.post('/alerts/rules', {
    kind: 'server-gone',
    webhook: `http://127.0.0.1:${await listen(webhook)}/secret`,
  });
  await expect.poll(() => posts).toHaveLength(2);
  await api.delete('/servers/web-2');
  await expect.poll(() => posts).toHaveLength(3);
  await expect.poll(() => farm.sql('select from perdure.alert_notices')).toEqual([]);
  expect(posts.map(({ state }) => state)).toEqual(['open', 'open', 'cleared']);
  expect(posts[0].text).toBe('Alert at farm: web-2 stopped answering.');
  expect(JSON.stringify(await api.get('/alerts'))).not.toContain('/secret');
});

test.concurrent('alerts open for suspensions by a fault, the error rate and late timers, each in its own scope', async ({
  expect,
}) => {
  const rules = [
    ['suspended-by-fault', 'site:lab'],
    ['error-rate', 'site:lab'],
    ['timers-late', 'app:acme/hr'],
    ['suspended-by-fault', 'site:acme'],
  ];
  for (const [kind, scope] of rules) await api.post('/alerts/rules', { kind, scope, threshold: 1 });
  await api.post('/services/Vault/operations/Deposit', {
    request: { id: 'alarm', note: '', label: '', pin: '', error: 'Jammed' },
  });
  await farm.host.call('lab/shop/Order/Ship', { id: 'none' });
  await farm.host.call('acme/hr/LeaveRequest/Request', {
    employee: 'e',
    days: 1,
    approvers: ['a'],
    // Longer than the host takes to drain, so that none is there when it falls due.
    answerWithin: '4s',
  });
  await farm.host.stop();

  const open = async () =>
    (await api.get('/alerts')).items
      .filter(({ clearedAt }) => !clearedAt)
      .map(({ kind, scope }) => [kind, scope])
      .sort();
  await expect.poll(open).toEqual(rules.slice(0, 3).sort());
  await farm.restartHost();
});

test('events can be searched by a tracked variable', async () => {
  await farm.configure('service:acme/finance/ExpenseReport', { trackedVariables: 'amount, description' });
  const [large] = [await farm.submit(7001), await farm.submit(70)];
  await farm.shipped();
  const { items } = await api.get('/events?where=amount>7000&type=instance.started');
  expect(items).toMatchObject([{ instanceId: large.instance, variables: { amount: 7001, description: 'Taxi' } }]);
});

test('a period of events ends at the time that is given', async () => {
  const { instance } = await farm.submit();
  await farm.shipped();
  const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();
  const startsIn = async (query) =>
    (await api.get(`/events?instance=${instance}&type=instance.started&${query}`)).items;
  expect(await startsIn(`period=2h&to=${inHours(1)}`)).toHaveLength(1);
  expect(await startsIn(`period=2h&to=${inHours(3)}`)).toEqual([]);
});

test('one instance can be erased with all its records, but not before it has ended', async () => {
  const report = await farm.submit();
  expect((await api.raw('POST', `/instances/${report.instance}/erase`)).status).toBe(409);
  await report.decide();
  await farm.reaches(report.instance, 'completed');
  expect((await api.post(`/instances/${report.instance}/erase`)).records).toBeGreaterThan(5);
  expect((await api.get(`/events?instance=${report.instance}`)).items).toEqual([]);
  const refusals = async () => (await api.get('/events?type=call.refused&limit=500')).items.length;
  const before = await refusals();
  expect((await report.decide()).status).toBe(404);
  await expect.poll(refusals).toBeGreaterThan(before);
});

test("erasing an instance erases its children too, and nobody else's", async () => {
  const apply = async () =>
    (await farm.host.call('acme/lending/Loan/Apply', { amount: 100, collateral: ['house', 'boat'] })).instance;
  const childrenOf = async (id) => (await api.get(`/instances?parent=${id}&status=idle`)).items.map(({ id }) => id);
  const [loan, other] = [await apply(), await apply()];
  for (const id of [loan, other]) await expect.poll(() => childrenOf(id)).toHaveLength(2);
  const children = await childrenOf(loan);

  expect((await api.raw('POST', `/instances/${loan}/erase`)).status).toBe(409);
  await api.post(`/instances/${loan}/terminate`);
  expect(await api.post(`/instances/${loan}/erase`)).toMatchObject({ instances: 3 });
  for (const id of children) {
    expect((await api.raw('GET', `/instances/${id}`)).status).toBe(404);
    expect((await api.get(`/events?instance=${id}`)).items).toEqual([]);
  }
  expect(await childrenOf(other)).toHaveLength(2);
});

test('a purge removes what its preview counted, after archiving it', async () => {
  await farm.shipped();
  for (const what of ['records', 'instances']) {
    const order = { scope: 'service:acme/finance/Payment', what, before: new Date().toISOString() };
    const { count } = await api.post('/purge', { ...order, dryRun: true });
    const done = await api.post('/purge', { ...order, archive: true });
    expect(count).toBeGreaterThanOrEqual(30);
    expect([done.count, readFileSync(done.archive, 'utf8').trim().split('\n').length]).toEqual([count, count]);
    expect((await api.post('/purge', { ...order, dryRun: true })).count).toBe(0);
  }
});

test('a purge leaves what has become removable since its count', async () => {
  const report = await farm.submit();
  await farm.shipped();
  const orders = ['records', 'instances'].map((what) => ({
    scope: 'service:acme/finance/ExpenseReport',
    what,
    before: '2100-01-01',
  }));
  const counts = await Promise.all(orders.map((order) => api.post('/purge', { ...order, dryRun: true })));
  await report.decide();
  await farm.reaches(report.instance, 'completed');
  await farm.shipped();

  for (const [n, { count, countedAt }] of counts.entries())
    expect((await api.post('/purge', { ...orders[n], countedAt })).count).toBe(count);
  expect((await api.get(`/events?instance=${report.instance}&type=instance.started`)).items).toHaveLength(1);
  expect((await api.get(`/instances/${report.instance}`)).status).toBe('completed');
});

test('history that a purge passed over goes once its instance has ended, also beside instances in memory', async () => {
  await farm.configure('site:acme', { persistence: false });
  await farm.submit();
  await farm.configure('site:acme', { persistence: null });
  await expect.poll(async () => (await api.get('/dashboard')).keptByHosts.idle).toBe(1);

  const databases = connect({ persistence: farm.variables.PERDURE_DATABASE_URL, tracking: trackingUrl });
  onTestFinished(() => disconnect(databases));
  const purgeFrom = async (position) => {
    await farm.shipped();
    const everything = { services: ['ExpenseReport'], before: new Date(Date.now() + 60_000) };
    let batch = { last: position, more: true };
    while (batch.more) batch = await purgeRecords(databases, everything, batch.last);
    return batch.last;
  };

  const report = await farm.submit();
  const position = await purgeFrom(undefined);
  await report.decide();
  await farm.reaches(report.instance, 'completed');
  await api.post(`/instances/${report.instance}/delete`);
  await purgeFrom(position);
  await purgeFrom(undefined);
  expect((await api.get(`/events?instance=${report.instance}`)).items).toEqual([]);
});

test('retention removes finished instances and their records under load, and never an unfinished one or its history', async () => {
  const scope = 'scope=app:acme/finance';
  const waiting = (await farm.all(`/instances?${scope}&status=idle&limit=1000`)).map(({ id }) => id).sort();
  await farm.configure('app:acme/finance', { keepCompleted: '0s', keepTracking: '0s' });
  await inParallel(40, async () => expect((await (await farm.submit()).decide()).status).toBe(200));

  await expect.poll(async () => (await api.get(`/instances?${scope}`)).total).toBe(waiting.length);
  const started = async () =>
    (await farm.all(`/events?${scope}&type=instance.started&limit=1000`)).map(({ instanceId }) => instanceId).sort();
  await expect.poll(started, { timeout: 40_000, interval: 500 }).toEqual(waiting);
  await expectFiguresToEqualTheirRows('service:acme/finance/ExpenseReport');
});
