import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idsIn } from '../../lib/cli/operating/ids.ts';
import { createProgram } from '../../lib/cli/program.ts';
import manifest from '../../package.json' with { type: 'json' };
import { inParallel, startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { runCommand } from '../support/processes.ts';

const farm = await startFarm();
const cli = (line, input) =>
  farm.cli(
    line.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, '')),
    { input },
  );
const json = async (line) => JSON.parse((await cli(`${line} --json`)).stdout);

test('beside a running console it needs no set-up, and prints tables for people and JSON for scripts', async () => {
  const { instanceId, body } = await json(`call ExpenseReport Submit '{"amount": 6000, "description": "Taxi"}'`);
  expect((await cli(`instances list --where 'amount > 5000'`)).stdout).toMatch(
    new RegExp(`^ID +TITLE +SERVICE.*\n${instanceId} +\\w.*, \\d+\\.00 +ExpenseReport +2 +idle`),
  );
  expect((await json(`instances show ${instanceId.toUpperCase()}`)).variables.id).toBe(body.id);
  expect(await cli('status')).toMatchObject({ code: 0, stdout: expect.stringContaining('1 idle') });
  expect((await cli(`instances fire ${instanceId} Deadline`)).code).toBe(0);
  await farm.reaches(instanceId, 'completed');

  const lists = [
    'services',
    'services show Payment',
    'services show /acme/finance/Payment',
    'servers',
    'apps list',
    'events',
    'tracking instances',
    'alerts',
    'audit',
    'users list',
    'tokens list',
    'keys list',
    'bulk list',
    'settings get',
    'api GET /me',
  ];
  for (const [index, result] of (await inParallel(lists.length, (n) => cli(lists[n]), 2)).entries())
    expect(result, lists[index]).toMatchObject({ code: 0, stderr: '' });
});

test('what destroys takes --yes, and --dry-run changes nothing', async () => {
  const reports = await inParallel(3, () => farm.submit());
  expect(await cli('instances terminate --status idle')).toMatchObject({
    code: 1,
    stderr: 'This would terminate 3 instances. Add --yes to go ahead.\n',
  });
  expect(await cli('instances terminate --status idle --dry-run')).toMatchObject({
    code: 0,
    stdout: 'Dry run: this would terminate 3 instances.\n',
  });
  expect((await cli('instances terminate --yes')).stderr).toMatch(/^Name the instances/);
  expect((await farm.api.get('/instances?status=idle')).total).toBe(3);

  expect(await cli('instances terminate --status idle --yes')).toMatchObject({
    code: 0,
    stdout: '3 matched: 3 done, 0 skipped, 0 failed.\n',
  });
  expect(await cli(`instances resume ${reports[0].instance}`)).toMatchObject({
    code: 1,
    stderr: 'Cannot resume the instance. It is already terminated.\n',
  });
  expect((await cli('instances delete - --yes', '')).stdout).toMatch(/^0 matched/);
});

test('ids come from standard input as Windows saves them, and one that is not done fails the command', async () => {
  const ids = (await inParallel(3, () => farm.submit())).map(({ instance }) => instance);
  const saved = Buffer.from(
    `\ufeffID\r\n\r\n${ids.map((id) => ` {${id.toUpperCase()}} `).join('\r\n')}\r\n`,
    'utf16le',
  );
  expect(await cli('instances suspend -', saved)).toMatchObject({
    code: 0,
    stdout: '3 matched: 3 done, 0 skipped, 0 failed.\n',
  });
  expect(await cli('instances delete - --yes', ids.join('\n'))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('It is not finished.'),
  });

  expect(idsIn((await farm.api.get('/instances/export?status=suspended')).replace('\ufeff', '')).sort()).toEqual(
    ids.sort(),
  );
  expect(() => idsIn(`${ids[0]}\nR-17`)).toThrow('"R-17" (entry 2) is not an instance\'s id.');
});

test("a filter's flag with an empty value is refused, where an export would hold every instance", async () => {
  expect(await cli("instances export --key ''")).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('A filter cannot be empty'),
  });
});

test('every command that takes an instance also takes the short id that pages show', async () => {
  const { instance } = await farm.submit();
  const id = instance.slice(-12);
  const succeeds = async (line) => expect(await cli(line), line).toMatchObject({ code: 0, stderr: '' });
  expect((await json(`tasks list --instance ${id}`)).items).toMatchObject([{ instanceId: instance }]);
  expect((await farm.api.get('/tasks?instance=000000000000')).items).toEqual([]);

  await farm.api.post(`/instances/${instance}/suspend`);
  await succeeds(`instances messages ${id}`);
  await succeeds(`instances edit ${id} 'description="Train"' --yes`);
  await farm.api.post(`/instances/${instance}/resume`);
  await succeeds(`instances fire ${id} Deadline`);
  await farm.reaches(instance, 'completed');
  await succeeds(`tracking erase ${id} --yes`);
});

test('settings go to a file and back: the import shows its diff, and applies all or nothing', async () => {
  const file = join(newFolder(), 'settings.json');
  await cli(`settings set monitoring=Errors 'idleUnload=2 min' --scope site:acme`);
  await cli('apps stop acme/hr');
  const exported = (await cli('settings export')).stdout;
  expect(JSON.parse(exported)).toEqual({
    'app:acme/hr': { running: false },
    'site:acme': { idleUnload: '2m', monitoring: 'errors' },
  });

  writeFileSync(file, JSON.stringify({ farm: { persistence: false }, 'site:acme': { monitoring: 'loud' } }));
  expect(await cli(`settings import ${file} --yes`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^monitoring: /),
  });
  writeFileSync(
    file,
    `\ufeff${JSON.stringify({ 'Site:ACME': { Monitoring: 'OFF', idleUnload: '00:02:00' } }, null, 2).replaceAll('\n', '\r\n')}`,
  );
  expect((await json(`settings import ${file} --dry-run`)).changes).toMatchObject([
    { name: 'running', after: null },
    { name: 'monitoring', before: 'errors', after: 'off' },
  ]);
  expect((await cli('settings export')).stdout).toBe(exported);

  await cli(`settings import ${file} --yes`);
  expect(await farm.api.get('/settings/export')).toEqual({ 'site:acme': { idleUnload: '2m', monitoring: 'off' } });
});

test("from elsewhere it takes an address and a token, and keeps to the token's role", async () => {
  const variables = {
    PERDURE_HOME: newFolder(),
    PERDURE_URL: farm.console.url,
    PERDURE_TOKEN: (await farm.apiAs('observer')).token,
  };
  expect((await runCommand(['servers'], variables)).stdout).toContain('web-1');
  expect(await runCommand(['apps', 'stop', 'acme/hr'], variables)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs the role operator'),
  });
  expect(await runCommand(['instances', 'suspnd'], variables)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean suspend?'),
  });
});

test("--version gives Perdure's version, but after a command it filters by a service's", async () => {
  expect(await cli('--version')).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
  const { instance } = await farm.submit();
  const found = async (version) =>
    (await json(`instances list --status idle --version ${version}`)).items.map(({ id }) => id);
  expect(await found(2)).toContain(instance);
  expect(await found(1)).not.toContain(instance);
});

const all = (command) => command.commands.flatMap((sub) => [sub, ...all(sub)]);

test('the help of every command says what each flag is for', async () => {
  const unexplained = all(await createProgram(undefined)).flatMap((command) =>
    command.options.filter(({ description }) => !description).map(({ long }) => `${command.name()} ${long}`),
  );
  expect(unexplained).toEqual([]);
});

test('the help of every command has an example', async () => {
  const withoutExample = all(await createProgram(undefined)).filter((command) => {
    let help = '';
    command
      .configureOutput({
        writeOut: (text) => {
          help += text;
        },
      })
      .outputHelp();
    return !/Examples?:\n.*perdure /.test(help);
  });
  expect(withoutExample.map((command) => command.name())).toEqual([]);
});
