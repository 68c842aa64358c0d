// The expense cycle as a DBOS workflow. Its waits are tuned for latency, away from their defaults.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { DBOS } from '@dbos-inc/dbos-sdk';

const WEEK = { timeoutSeconds: 7 * 86_400, pollingIntervalMs: 60_000 };

async function expense(_report: unknown): Promise<string> {
  await DBOS.setEvent('id', await DBOS.runStep(async () => `R-${DBOS.workflowID}`, { name: 'make the id' }));
  const approved = await DBOS.recv<boolean>('decision', WEEK);
  return approved === null
    ? 'expired'
    : DBOS.runStep(async () => (approved ? 'approved' : 'rejected'), { name: 'decide' });
}

const workflow = DBOS.registerWorkflow(expense);

async function create(report: unknown): Promise<object> {
  const { workflowID } = await DBOS.startWorkflow(workflow)(report);
  return { id: await DBOS.getEvent(workflowID, 'id') };
}

async function decide(message: unknown): Promise<object> {
  const { id, approved } = message as { id: string; approved: boolean };
  const workflowId = id.slice('R-'.length);
  await DBOS.send(workflowId, approved, 'decision');
  return { status: await DBOS.getResult(workflowId, { pollingIntervalMs: 2 }) };
}

DBOS.setConfig({
  name: 'bench',
  logLevel: 'error',
  systemDatabaseUrl: process.env.DATABASE_URL,
  systemDatabasePoolSize: 20,
  notificationCoalesceMs: 1,
});
await DBOS.launch();

createServer({ keepAliveTimeout: 120_000 }, async (request, response) => {
  response.end(JSON.stringify(await (request.url === '/create' ? create : decide)(await json(request))));
}).listen(Number(process.env.PORT), '127.0.0.1');
