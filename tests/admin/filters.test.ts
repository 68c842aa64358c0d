import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { startFarm } from '../support/farm.ts';

const farm = await startFarm({ config: resolve('tests/admin/filters.config.ts') });
const { api } = farm;
const REPORTS = [
  {
    code: '007',
    amount: 900,
    price: '12.50',
    serial: '9007199254740993',
    status: 'approved',
    isUrgent: true,
    due: '2027-01-31T23:00:00Z',
  },
  {
    code: '7',
    amount: 5000.5,
    price: '9',
    serial: '9007199254740992',
    status: 'denied',
    isUrgent: false,
    due: '2027-02-01T00:00:00Z',
  },
  {
    code: 'b and c',
    amount: null,
    price: '100.0',
    serial: '5',
    status: 'denied',
    isUrgent: false,
    due: '2027-01-01T00:00:00Z',
  },
];

// Each report is there twice: in the database, and in the host's memory.
await farm.configure('service:lab/reports/Report', { trackedVariables: 'price' });
for (const persistence of [true, false]) {
  await farm.configure('app:lab/reports', { persistence });
  for (const report of REPORTS) await farm.host.call('lab/reports/Report/Put', report);
}
await farm.host.call('lab/others/Other/Put', { code: '7.0', seen: '2027-01-31T23:30:00-05:00' });
await farm.host.call('lab/others/Other/Put', { code: '8', seen: '2027-02-01T02:00:00+09:00' });
await farm.applied();

const query = (where, scope = 'app:lab/reports') => new URLSearchParams({ scope, where });
const codesOf = (items) => items.map(({ promoted }) => promoted.code);

test.concurrent.for([
  ['amount > 5000', ['7']],
  ['Amount > 5000', ['7']],
  ['amount = "900.0"', ['007']],
  ['amount != 900', ['7']],
  ['amount = 9e+2', ['007']],
  ['price = 1250E-2', ['007']],
  ['price > 1e-7', ['007', '7', 'b and c']],
  ['price = 12.5', ['007']],
  ['price != 12.5', ['7', 'b and c']],
  ['price < 10', ['7']],
  ['serial = 9007199254740993', ['007']],
  ['serial > 9007199254740992', ['007']],
  ['status = Approved', ['007']],
  ['isUrgent = TRUE', ['007']],
  ['code = 007', ['007']],
  ['code = “b and c”', ['b and c']],
  ['code > "7"', ['b and c']],
  ['due = 2027-01-31', ['007']],
  ['due <= 2027-01-31', ['007', 'b and c']],
  ['due >= 2027-02-01T00:00+01:00', ['007', '7']],
])('%s is compared by the type of its variable', async ([where, codes]) => {
  const { items } = await api.get(`/instances?${query(where)}`);
  expect(codesOf(items).sort()).toEqual([...codes, ...codes].sort());
});

test.for([
  ['amount > $5000', 'amount is a number, and "$5000" is not one'],
  ['amount > 5000€', 'is not one'],
  ['amount > 5k', 'is not one'],
  ['amount > 5 000', 'more than one number'],
  ['amount => 5000', 'is not a comparison'],
  ['amount > 5000 and status = approved', 'more than one test'],
  ['code != "a" or code != "b"', 'more than one test'],
  ['code != a, amount > 5', 'more than one test'],
  ['amuont > 5000', 'not a promoted variable here. There are: amount, code'],
  ['status != aproved', 'It is one of: approved, denied'],
  ['isUrgent != yes', 'true or false'],
  ['code > 5', 'letter by letter'],
  ['due > 01/02/2027', 'neither a day'],
  ['due > 2027-02-01T09:00', 'with its offset'],
  ['tags != a', 'a list or an object'],
])('%s is refused with the cause, by lists, exports and bulk commands', async ([where, cause]) => {
  const answers = await Promise.all([
    api.raw('GET', `/instances?${query(where)}`),
    api.raw('GET', `/instances/export?${query(where)}`),
    api.raw('POST', '/bulk', { command: 'terminate', filter: Object.fromEntries(query(where)) }),
  ]);
  for (const { body } of answers) expect(body).toMatchObject({ status: 400, detail: expect.stringContaining(cause) });
});

test('where services give one name two types, each is compared by its own', async () => {
  const found = async (where) => codesOf((await api.get(`/instances?${query(where, 'farm')}`)).items).sort();
  expect(await Promise.all(['code = 7', 'code = "b and c"', 'code > "7"'].map(found))).toEqual([
    ['7', '7', '7.0'],
    ['b and c', 'b and c'],
    ['8', 'b and c', 'b and c'],
  ]);
  await expect(found('code > 7')).rejects.toThrow('In Report, code is text');
  await expect(found('code != b')).rejects.toThrow('In Other, code is a number');
});

test('times sort by when they are, whatever their offsets', async () => {
  expect(codesOf(await farm.all('/instances?scope=app:lab/others&sort=var.Seen&limit=1'))).toEqual(['8', '7.0']);
});

test('a flag that is given twice keeps both values, or is refused', async () => {
  const dryRun = (...flags) => farm.cli(['instances', 'terminate', '--dry-run', ...flags]);
  expect((await dryRun('--service', 'Report', '--service', 'Other')).stdout).toContain('8 instances');
  expect(await dryRun('--key', 'a', '--key', 'b')).toMatchObject({ code: 1, stderr: expect.stringContaining('key') });
});

test('decimals and 64-bit integers sort as numbers, over every page', async () => {
  const sorted = async (sort) => codesOf(await farm.all(`/instances?scope=app:lab/reports&sort=${sort}&limit=3`));
  expect(await Promise.all(['var.price', '-var.serial'].map(sorted))).toEqual([
    ['7', '7', '007', '007', 'b and c', 'b and c'],
    ['007', '007', '7', '7', 'b and c', 'b and c'],
  ]);
});

test('tracked variables are compared by their types too', async () => {
  await expect.poll(async () => (await api.get(`/tracked-instances?${query('Price = 12.5')}`)).items).toHaveLength(2);
  expect((await api.raw('GET', `/events?${query('price > $5')}`)).status).toBe(400);
});
