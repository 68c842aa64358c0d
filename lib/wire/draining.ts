import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Server } from 'node:http';
import { Server as Listener } from 'node:net';
import { setImmediate as nextRound } from 'node:timers/promises';

/** A load balancer must give up its idle connections sooner than this. */
const LINGER = 1500;
const LONGEST_DRAIN = 25_000;
const LONGEST_WAIT_FOR_QUEUE = 2000;

const ANSWERS = 'http.server.response.finish';

/**
 * Refuses new connections, and lets the open ones end without losing a call. `http.Server.close`
 * would drop an idle one just as a call is sent on it, and keep a busy one long after its answer.
 */
export async function drain(server: Server): Promise<void> {
  await untilNoneIsQueued(server);
  const closed = new Promise((resolve) => Listener.prototype.close.call(server, resolve));
  server.prependListener('request', (_request, response) => response.setHeader('connection', 'close'));

  const overdue = setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN);
  // What has arrived while we were busy is read first, so that its connection does not count as idle.
  const idle = setTimeout(() => setImmediate(() => server.closeIdleConnections()), LINGER);
  const onAnswer = (answer: unknown): void => {
    if ((answer as { server: Server }).server === server) idle.refresh();
  };
  subscribe(ANSWERS, onAnswer);

  await closed;
  unsubscribe(ANSWERS, onAnswer);
  for (const timer of [overdue, idle]) clearTimeout(timer);
}

/**
 * Closing resets the connections that the kernel has accepted and we have not, with their calls.
 * Just after a round of the event loop that took no time and found none, there are none.
 */
async function untilNoneIsQueued(server: Server): Promise<void> {
  const deadline = performance.now() + LONGEST_WAIT_FOR_QUEUE;
  let hasArrived = false;
  const onConnection = (): void => {
    hasArrived = true;
  };
  server.on('connection', onConnection);

  let began: number;
  await nextRound();
  do {
    hasArrived = false;
    began = performance.now();
    await nextRound();
  } while ((hasArrived || performance.now() - began > 0.2) && began < deadline);
  server.off('connection', onConnection);
}
