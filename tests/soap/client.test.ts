import { createClientAsync } from 'soap';
import { describe, expect, test } from 'vitest';
import { createDatabase } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost } from '../support/processes.ts';

const host = await launchHost({ PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase() });

describe.for([
  ['1.1', 'BasicHttpBinding', (fault) => [fault.faultcode.$value ?? fault.faultcode, fault.detail]],
  ['1.2', 'Soap12Binding', (fault) => [fault.Code.Subcode.Value.$value ?? fault.Code.Subcode.Value, fault.Detail]],
])("npm's soap, from the WSDL, over SOAP %s", ([version, binding, partsOf]) => {
  async function connect(path) {
    const name = path.split('/').at(-1);
    const client = await createClientAsync(`${host.url}/${path}?wsdl`, { forceSoap12Headers: version === '1.2' });
    const port = client[name][`${binding}_I${name}`];
    return (operation, request) =>
      new Promise((resolve) =>
        port[operation](request, (error, reply) =>
          resolve(error ? partsOf(error.root.Envelope.Body.Fault) : reply[`${operation}Result`]),
        ),
      );
  }

  test('completes ExpenseReport, and gets its faults', async () => {
    const call = await connect('acme/finance/ExpenseReport');
    const { id } = await call('Submit', { amount: 40.5, description: 'Taxi & <tip>' });
    expect(await call('Decide', { id, approved: true })).toEqual({ status: 'approved' });
    await expect.poll(() => call('Decide', { id, approved: true })).toEqual(['f:InstanceCompleted', undefined]);
    expect(await call('Decide', { id: 'R-0', approved: true })).toEqual(['f:InstanceNotFound', undefined]);
  });

  test('completes LeaveRequest, and gets its declared fault', async () => {
    const call = await connect('acme/hr/LeaveRequest');
    const { id } = await call('Request', { employee: 'e', days: 2, approvers: { string: ['a', 'b'] } });
    expect(await call('Answer', { id, approver: 'x', approved: true })).toEqual([
      'f:wrong-approver',
      { WrongApprover: { approvers: { string: ['a', 'b'] } } },
    ]);
    expect(await call('Answer', { id, approver: 'a', approved: true })).toEqual({ status: 'pending' });
    expect(await call('Answer', { id, approver: 'b', approved: true })).toEqual({ status: 'approved' });
  });
});
