import type { Server } from 'node:http';
import { Server as Listener } from 'node:net';

/** A load balancer must give up its idle connections sooner than this. */
const LINGER = 1500;
const LONGEST_DRAIN = 25_000;

/**
 * Refuses new connections, and lets the open ones end without losing a call. `http.Server.close`
 * would drop an idle one just as a call is sent on it, and keep a busy one long after its answer.
 */
export async function drain(server: Server): Promise<void> {
  server.keepAliveTimeout = LINGER;
  server.prependListener('request', (_request, response) => response.setHeader('connection', 'close'));
  const timers = [
    setTimeout(() => server.closeIdleConnections(), LINGER),
    setTimeout(() => server.closeAllConnections(), LONGEST_DRAIN),
  ];
  await new Promise((resolve) => Listener.prototype.close.call(server, resolve));
  for (const timer of timers) clearTimeout(timer);
}
