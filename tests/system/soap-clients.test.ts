import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { createDatabase, query } from '../support/database.ts';
import { launchHost, newFolder } from '../support/processes.ts';

const databaseUrl = await createDatabase();
const host = await launchHost({ PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: databaseUrl });
const cwd = newFolder();

const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout.trim().split('\n');
const source = (name) => resolve('tests/system/soap-clients', name);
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
  const libraries = '-r:System.ServiceModel,System.Runtime.Serialization';
  await run('mcs', libraries, '-out:client.exe', source('Client.cs'), 'Expenses.cs', 'Leave.cs');

  expect(await run('mono', 'client.exe', host.url)).toEqual([
    'approved',
    'InstanceNotFound: No instance of ExpenseReport has this key.',
    'WrongApprover: a b',
    'pending',
    'approved',
  ]);
  await expect.poll(statuses).toEqual(['completed']);
});
