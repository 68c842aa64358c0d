import { expect, test } from 'vitest';
import { firstIdAt } from '../../lib/db/ids.ts';
import { eventually } from '../support/farm.ts';
import { startPacedFarm } from './pacing.ts';

const EVERY_SECOND = '* * * * * *';
const farm = await startPacedFarm();
const { api } = farm;

const pathOf = (service) => `/schedules/${service}/Timer`;
const runsOf = async (service) => (await api.get(`${pathOf(service)}?limit=1000`)).runs.items.reverse();
const outcomesOf = async (service) => (await runsOf(service)).map(({ outcome }) => outcome);
const dueTimesOf = (service) => farm.notes(service).map(({ dueAt }) => dueAt);
await eventually(async () => (await api.get('/schedules')).items.length, 4);

test('a schedule is shown in words, with its next times', async () => {
  const { description, nextTimes, state } = await api.get(pathOf('Monthly'));
  const inParis = nextTimes.map((time) => new Date(time).toLocaleString('sv', { timeZone: 'Europe/Paris' }).slice(8));
  expect([description, state, inParis]).toEqual([
    'At 09:00, on day 1 of the month',
    'active',
    Array(5).fill('01 09:00:00'),
  ]);
  expect((await farm.cli(['schedules'])).stdout).toMatch(/Monthly +Timer +active +At 09:00/);
});

test("a backfill's days are those of the schedule's zone", async () => {
  const period = { from: '2024-03-01', to: '2024-03-02', dryRun: true };
  expect((await api.post(`${pathOf('Nightly')}/backfill`, period)).firstDueAt).toBe('2024-02-29T23:30:00.000Z');
});

test('a backfill runs each occurrence of its period in turn, and a second one only those that are new', async () => {
  await farm.cli(['schedules', 'pause', 'Monthly', 'Timer']);
  const backfill = (to, ...flags) =>
    farm.cli(['schedules', 'backfill', 'Monthly', 'Timer', '--from', '2024-03-01', '--to', to, ...flags]);
  expect((await backfill('2024-05-01')).stderr).toContain('This would start 2 runs');
  await Promise.all([backfill('2024-05-01', '--yes'), backfill('2024-05-01', '--yes')]);
  await backfill('2024-06-01', '--yes');

  await eventually(() => outcomesOf('Monthly'), Array(3).fill('completed'));
  expect(dueTimesOf('Monthly')).toEqual([
    '2024-03-01T08:00:00.000Z',
    '2024-04-01T07:00:00.000Z',
    '2024-05-01T07:00:00.000Z',
  ]);
  const [first, second] = farm.notes('Monthly');
  expect(second.at - first.at).toBeGreaterThanOrEqual(190);
  expect(
    await api.post(`${pathOf('Monthly')}/backfill`, {
      from: '2024-01-01',
      to: '2024-06-01',
      again: true,
      dryRun: true,
    }),
  ).toMatchObject({ runs: 5, leftOut: 0 });
  expect(
    (await api.raw('POST', `${pathOf('Monthly')}/backfill`, { from: '1900-01-01', to: '2024-01-01' })).body.detail,
  ).toContain('more than 1,000');
});

test('a run keeps its outcome when its instance is deleted', async () => {
  await farm.bulk({ command: 'delete', filter: { service: 'Monthly' } });
  expect(await outcomesOf('Monthly')).toEqual(Array(3).fill('completed'));
});

test('a backfill is refused where the record has been trimmed, unless it may run occurrences again', async () => {
  const backfill = (from, again = false) =>
    api.raw('POST', `${pathOf('Nightly')}/backfill`, { from, to: '2024-01-01', again, dryRun: true });
  // As a backfill's are, they were due long before they were recorded.
  const addLines = (count, recordedAt) =>
    farm.sql(
      `insert into perdure.schedule_runs (id, service, name, cause, outcome, due_at)
       select overlay($1 placing lpad(n::text, 12, '0') from 25)::uuid, 'Nightly', 'Timer', 'backfill', 'discarded', '2020-01-01'
       from generate_series(1, $2) as n`,
      [firstIdAt(recordedAt), count],
    );
  const oldest = Date.parse('2022-06-01T12:00:00Z');

  await addLines(9990, oldest);
  expect((await backfill('2021-01-01')).body.runs).toBe(3);
  await addLines(10, oldest + 1);
  expect(await backfill('2021-01-01')).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining('which occurrences up to 2022-06-01T12:00:00.000Z have run') },
  });
  expect((await backfill('2021-01-01', true)).body.runs).toBe(3);
  expect((await backfill('2022-06-02')).body.runs).toBe(1);
});

test('run now is refused while a run is unfinished, unless the overlap is allowed', async () => {
  const run = async (input = {}) => (await api.raw('POST', `${pathOf('Lingerer')}/run`, input)).status;
  expect((await Promise.all([run(), run()])).sort()).toEqual([200, 409]);
  await eventually(() => outcomesOf('Lingerer'), ['idle']);
  expect([await run(), await run({ allowOverlap: true })]).toEqual([409, 200]);
  await eventually(() => outcomesOf('Lingerer'), ['idle', 'idle']);
});

test('runs that wait can be discarded', async () => {
  await api.post(`${pathOf('Lingerer')}/backfill`, { from: '2020-06-01', to: '2022-06-01' });
  expect((await farm.cli(['schedules', 'discard', 'Lingerer', 'Timer', '--yes'])).stdout).toContain('Discarded 2.');
  await farm.bulk({ command: 'terminate', filter: { service: 'Lingerer' }, reason: 'Done' });
  expect(await outcomesOf('Lingerer')).toEqual(['terminated', 'terminated', 'discarded', 'discarded']);
});

test('in a rolling deploy the newest host says what holds, and each occurrence starts once through a kill and a pause', async () => {
  const hasTicked = async (times) => {
    const wanted = dueTimesOf('Ticker').length + times;
    await eventually(() => dueTimesOf('Ticker').length >= wanted, true);
  };
  const second = await farm.addHost({ TICKS: EVERY_SECOND });
  await hasTicked(2);
  farm.variables.TICKS = EVERY_SECOND;
  await farm.restart('SIGTERM');
  await hasTicked(2);
  await Promise.all([second.stop('SIGKILL'), farm.restart()]);
  await hasTicked(2);
  await api.post(`${pathOf('Ticker')}/pause`);
  const pausedAt = Date.now();
  await eventually(() => Date.now() > pausedAt + 2100, true);
  await api.post(`${pathOf('Ticker')}/resume`);
  await hasTicked(2);
  await api.post(`${pathOf('Ticker')}/pause`);
  await eventually(async () => [...new Set(await outcomesOf('Ticker'))].sort(), ['completed', 'paused']);

  const runs = await runsOf('Ticker');
  for (const [index, { dueAt }] of runs.slice(1).entries())
    expect(Date.parse(dueAt) - Date.parse(runs[index].lastDueAt ?? runs[index].dueAt)).toBe(1000);
  expect((await api.get('/instances?service=Ticker')).total).toBe(runs.length - 1);
  expect((await api.get('/dashboard/live')).attention.schedules).toMatchObject([{ service: 'Lingerer' }]);
});

test('with persistence off, one host keeps the run that others must wait for, and its loss is on record', async () => {
  await api.post(`${pathOf('Lingerer')}/pause`);
  await farm.bulk({ command: 'terminate', filter: { service: 'Lingerer' }, reason: 'Done' });
  await farm.configure('app:test/clocks', { persistence: false });
  const before = (await runsOf('Lingerer')).length;
  const since = async () =>
    (await outcomesOf('Lingerer')).slice(before).filter((outcome) => !['paused', 'missed'].includes(outcome));
  await api.post(`${pathOf('Lingerer')}/resume`);
  await eventually(async () => (await since())[0], 'started');

  await farm.addHost();
  const seen = (await since()).length;
  await eventually(async () => (await since()).length > seen + 2, true);
  expect(new Set((await since()).slice(1))).toEqual(new Set(['skipped']));
  await farm.host.stop('SIGKILL');
  await eventually(async () => (await since()).filter((outcome) => outcome !== 'skipped'), ['lost', 'started']);
});
