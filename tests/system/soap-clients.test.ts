import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createDatabase, query } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost } from '../support/processes.ts';

const databaseUrl = await createDatabase();
const host = await launchHost({ PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: databaseUrl });
const bareHost = await launchHost(
  { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase() },
  resolve('tests/soap/bare.config.ts'),
);
const cwd = newFolder();

const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout.trim().split('\n');
const source = (name) => resolve('tests/system/soap-clients', name);
const compile = (program, ...files) =>
  run('mcs', '-r:System.ServiceModel,System.Runtime.Serialization', `-out:${program}`, source('Exit.cs'), ...files);
const statuses = async () =>
  (await query(databaseUrl, 'select distinct status from perdure.instances')).map(({ status }) => status);

test.for(['BasicHttpBinding', 'Soap12Binding'])(
  'zeep completes both examples over %s, and gets their faults',
  async (binding) => {
    // Debian's own Python, which has Debian's packages.
    expect(await run('/usr/bin/python3', source('client.py'), host.url, binding)).toEqual([
      'approved',
      'InstanceNotFound',
      'wrong-approver a b',
      'pending',
      'approved',
    ]);
    await expect.poll(statuses).toEqual(['completed']);
  },
);

test("Mono's WCF completes both examples through generated proxies, and gets their faults", async () => {
  await run('svcutil', `${host.url}/acme/finance/ExpenseReport?wsdl`, '-o', 'Expenses.cs');
  await run('svcutil', `${host.url}/acme/hr/LeaveRequest?singleWsdl`, '-o', 'Leave.cs');
  await compile('client.exe', source('Client.cs'), 'Expenses.cs', 'Leave.cs');

  expect(await run('mono', 'client.exe', host.url)).toEqual([
    'approved',
    'InstanceNotFound: No instance of ExpenseReport has this key.',
    'WrongApprover: a b',
    'pending',
    'approved',
  ]);
  await expect.poll(statuses).toEqual(['completed']);
});

test.for([
  ['BasicHttpBinding', '11'],
  ['Soap12Binding', '12'],
])('zeep sends and gets bare values, shared elements and times over %s', async ([binding, id]) => {
  expect(await run('/usr/bin/python3', source('bare.py'), bareHost.url, binding, id)).toEqual([
    id,
    'Lamp & <bulb>',
    'closed Lamp & <bulb>',
    '[3, 2, 1]',
    'None',
    '9 5',
    '2027-01-02T10:00:00',
    '2027-01-02T10:00:00+01:00',
  ]);
});

test("Mono's WCF sends and gets bare values, shared elements and each kind of DateTime", async () => {
  await run('svcutil', `${bareHost.url}/help/desk/Wrapped?wsdl`, '-o', 'Wrapped.cs');
  await compile('bare.exe', source('Bare.cs'), 'Wrapped.cs');

  // Away from UTC, so that a local time has an offset.
  expect(await run('env', 'TZ=Europe/Paris', 'mono', 'bare.exe', bareHost.url)).toEqual([
    '7',
    'Lamp & <bulb>',
    'closed Lamp & <bulb>',
    '2027-01-02T10:00:00.1234567',
    '2027-01-02T10:00:00.1234567Z',
    '2027-01-02T10:00:00.1234567+01:00',
  ]);
});
