import { once } from 'node:events';
import { afterAll } from 'vitest';

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections?.();
});

/** Has a server listen on loopback until the file's tests have ended. Resolves to its port. */
export async function listen(server): Promise<number> {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}
