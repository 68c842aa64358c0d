import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { JOB, JOBS } from '../farm/jobs.ts';
import { startFarm } from '../support/farm.ts';

/** Sends the beginning of a request, then a space each second. Resolves to the answer's first line. */
async function trickle(url: string, beginning: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  socket.write(beginning);
  const timer = setInterval(() => socket.write(' '), 1000);
  const [answer] = await once(socket, 'data');
  clearInterval(timer);
  socket.destroy();
  return answer.toString().split('\r\n')[0];
}

test('senders that never finish get 408 from host and console, and hold nobody up', { timeout: 60_000 }, async () => {
  const farm = await startFarm({ config: JOBS, variables: { NODE_OPTIONS: '--max-old-space-size=128' } });
  const headers = `Host: localhost\r\nAuthorization: Bearer ${farm.api.token}\r\nContent-Type: application/json\r\n`;
  const slow = [
    [farm.host.url, `/${JOB}/Start`],
    [farm.console.url, '/api/v1/bulk'],
  ].flatMap(([url, path]) =>
    ['X-Unfinished: ', 'Content-Length: 1000\r\n\r\n{'].flatMap((rest) =>
      Array.from({ length: 25 }, () => trickle(url, `POST ${path} HTTP/1.1\r\n${headers}${rest}`)),
    ),
  );

  const { instance } = await farm.host.call(`${JOB}/Start`, { key: 'prompt', kind: 'unrecorded' });
  await farm.reaches(instance, 'idle');
  expect(await Promise.race([...slow, 'none yet'])).toBe('none yet');

  expect(new Set(await Promise.all(slow))).toEqual(new Set(['HTTP/1.1 408 Request Timeout']));
  expect((await farm.api.get('/instances')).total).toBe(1);
});
