import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { sparePort } from '../../examples/farm/daemon.ts';
import { send } from '../support/processes.ts';

test('the example farm starts with one command, outlives a host, and leaves nothing behind', async () => {
  const [port, consolePort] = [await sparePort(), await sparePort()];
  const env = { ...process.env, PERDURE_HOST_PORT: port, PERDURE_CONSOLE_PORT: consolePort };
  const farm = spawn('node_modules/.bin/jiti', ['examples/farm/start.ts'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => farm.kill());
  let printed = '';
  farm.stdout.on('data', (text) => {
    printed += text;
  });
  await expect.poll(() => printed, { timeout: 90_000 }).toContain('Ctrl-C stops');
  expect(printed).toContain('Create the first administrator');

  const call = (operation, body) =>
    send('POST', `http://127.0.0.1:${port}/acme/finance/ExpenseReport/${operation}`, body);
  const { id } = (await call('Submit', { amount: 40, description: 'Taxi' })).body;
  const hosts = /processes (.*?)\./.exec(printed)[1].split(', ').map(Number);
  process.kill(hosts[0], 'SIGKILL');
  await expect.poll(() => existsSync(`/proc/${hosts[0]}`)).toBe(false);
  expect((await call('Decide', { id, approved: false })).body).toEqual({ status: 'denied' });

  farm.kill('SIGINT');
  expect(await once(farm, 'exit')).toEqual([0, null]);
  expect(existsSync(/are in (\S+)\. /.exec(printed)[1])).toBe(false);
  await expect(call('Submit', {})).rejects.toThrow('fetch failed');
});
