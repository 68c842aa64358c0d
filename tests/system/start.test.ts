import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDatabase, query } from '../support/database.ts';
import { EXPENSES } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { adminApi, EXAMPLES, launch, launchHost, runCommand, send } from '../support/processes.ts';
import { listen } from '../support/servers.ts';

async function start(variables, ...flags) {
  const process = launch(['start', '--config', EXAMPLES, ...flags], variables);
  await process.printed(/(Database)/);
  return Object.assign(process, {
    host: await process.printed(/Host +(\S+)/),
    console: await process.printed(/Console +(\S+)/),
  });
}

const answers = (url) =>
  fetch(`${url}/healthz`).then(
    ({ ok }) => ok,
    () => false,
  );

test('start brings everything up, survives kill -9 right after a reply, and stops all of it on Ctrl-C', async () => {
  const variables = { PERDURE_HOME: newFolder() };
  const first = await start(variables);
  expect(first.stdout).toMatch(/\/setup\?token=[\w-]{43}/);
  expect([await answers(first.host), await answers(first.console)]).toEqual([true, true]);
  expect((await runCommand(['start', '--config', EXAMPLES], variables)).stderr).toMatch(
    /^Perdure is already running with the data in .*\n$/,
  );

  const { body: report } = await send('POST', `${first.host}/${EXPENSES}/Submit`, { amount: 12, description: 'Taxi' });
  await first.stop('SIGKILL');
  await expect.poll(() => answers(first.console)).toBe(false);

  const second = await start(variables);
  const decision = await send('POST', `${second.host}/${EXPENSES}/Decide`, { id: report.id, approved: true });
  expect(decision.body).toEqual({ status: 'approved' });

  const { stdout: token } = await runCommand(['tokens', 'create', '--name', 'ci', '--role', 'observer'], variables);
  expect(token).toMatch(/^perdure_[\w-]+\n$/);
  await expect
    .poll(async () => (await adminApi(second.console, token.trim()).get('/dashboard')).instances)
    .toMatchObject({ activations: 2, completions: 2 });

  const { urls } = JSON.parse(readFileSync(join(variables.PERDURE_HOME, 'database.json'), 'utf8'));
  expect(await second.stop('SIGINT')).toBe(0);
  await expect(query(urls.persistence, 'select')).rejects.toThrow(/cannot be reached/);
  expect((await runCommand(['tokens', 'create', '--name', 'later', '--role', 'observer'], variables)).stdout).toMatch(
    /^perdure_/,
  );
});

test('of several first starts at once, one runs and the others say so', async () => {
  const variables = { PERDURE_HOME: newFolder() };
  const outcomes = await Promise.allSettled([start(variables), start(variables), start(variables)]);
  expect(outcomes.map(({ reason }) => reason?.message.match(/already running/)?.[0]).sort()).toEqual([
    'already running',
    'already running',
    undefined,
  ]);
  const { value: winner } = outcomes.find(({ value }) => value);
  expect([await answers(winner.host), await winner.stop()]).toEqual([true, 0]);

  // What a race between two starts of 0.1.0 left behind.
  writeFileSync(join(variables.PERDURE_HOME, 'postgres/password'), 'not-the-one-in-the-data');
  expect((await runCommand(['db', 'status'], variables)).code).toBe(0);
});

test('a process that is stuck while starting ends when it is asked to', async () => {
  const config = join(newFolder(), 'stuck.config.ts');
  writeFileSync(config, "export default { sites: {}, dependencies: () => new Promise(() => console.log('Stuck')) };");
  const stuck = launch(['host', '--config', config], { PERDURE_DATABASE_URL: await createDatabase() });
  await stuck.printed(/(Stuck)/);
  expect([await stuck.stop(), stuck.stderr]).toEqual([1, 'Stopped before it had started.\n']);
});

test('the demo sends real calls to every example', async () => {
  const variables = { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase() };
  const demo = await start(variables, '--demo');
  const services = async () =>
    (await query(variables.PERDURE_DATABASE_URL, 'select distinct service from perdure.instances')).map(
      ({ service }) => service,
    );
  await expect.poll(services).toEqual(expect.arrayContaining(['DocumentCheck', 'ExpenseReport', 'LeaveRequest']));
  expect(await demo.stop('SIGINT')).toBe(0);
  expect(demo.stderr).toBe('');
});

test.for([
  ['host', 'PERDURE_HOST_PORT'],
  ['console', 'PERDURE_CONSOLE_PORT'],
  ['start', 'PERDURE_CONSOLE_PORT'],
])('%s says in one line that its port is taken', async ([command, variable]) => {
  const port = await listen(createServer());
  const variables = { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase(), [variable]: port };
  const { code, stderr } = await runCommand(
    command === 'console' ? [command] : [command, '--config', EXAMPLES],
    variables,
  );
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: `Port ${port} on 127.0.0.1 is taken. Stop what uses it, or set ${variable} to another port.\n`,
  });
});

test.for([[['host', '--config', EXAMPLES]], [['console']]])(
  '%s names an unreachable database in one line, without its password',
  async ([args]) => {
    const url = (await createDatabase()).replace(/:[^:@]+@/, ':hunter2@');
    const { code, stderr } = await runCommand(args, { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: url });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^The persistence database at 127\.0\.0\.1:\d+\/test_\w+ cannot be reached \(.+\)\.\n$/);
    expect(stderr).not.toContain('hunter2');
  },
);

test('a host never creates an embedded database', async () => {
  const { code, stderr } = await runCommand(['host', '--config', EXAMPLES], { PERDURE_HOME: newFolder() });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^There is no database to use/) });
});

test('two hosts that start together set up one empty database, and a schema from a later Perdure is refused', async () => {
  const variables = { PERDURE_HOME: newFolder(), PERDURE_DATABASE_URL: await createDatabase({ empty: true }) };
  const [one, two] = await Promise.all([launchHost(variables), launchHost(variables)]);
  const { body } = await one.call(`${EXPENSES}/Submit`, { amount: 1, description: '' });
  expect((await two.call(`${EXPENSES}/Decide`, { id: body.id, approved: false })).body).toEqual({ status: 'denied' });

  await query(
    variables.PERDURE_DATABASE_URL,
    "insert into perdure.migrations (name, checksum) values ('9999_future', '')",
  );
  for (const command of ['host', 'check'])
    expect((await runCommand([command, '--config', EXAMPLES], variables)).stderr).toMatch(
      /A later Perdure has applied the migration 9999_future/,
    );
});
