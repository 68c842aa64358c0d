import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sessionSecret } from '../admin/access/identity.ts';
import { providerFrom } from '../admin/access/provider.ts';
import { firstRunLink } from '../admin/access/setup-links.ts';
import { consoleDuties } from '../admin/duties.ts';
import { openFarm } from '../admin/farm.ts';
import { disconnect } from '../db/database.ts';
import { prepareSchemas } from '../db/migrations.ts';
import { packageRoot } from '../db/package-root.ts';
import { startDuties } from '../duties/duty.ts';
import { refuseUnlessSmall } from '../wire/announced-size.ts';
import { explainListenError } from '../wire/listening.ts';
import { noteConsole } from './console-address.ts';
import { readEnvironment, runningDatabases } from './environment.ts';
import { stopRequested } from './lifetime.ts';
import { createLog } from './log.ts';

const DUTY_CONNECTIONS = 9;

const LARGEST_FORM_KIB = 8192;
/** It limits bodies as it reads them. Signing in and the pages do not, and dots could lead to those. */
const ADMIN_API = /^\/api\/v1\/(?!.*(\.|%2e){2})/i;

/** What a console tells the `perdure start` that runs it. */
export interface ConsoleReady {
  readonly url: string;
  readonly firstRunLink: string | undefined;
}

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export async function runConsole(): Promise<void> {
  const environment = readEnvironment();
  const stopping = stopRequested();
  const log = createLog(environment);
  providerFrom(process.env);
  const urls = await runningDatabases(environment);
  const farm = openFarm(urls, environment.PERDURE_HOME, DUTY_CONNECTIONS);
  const stopPreparing = await prepareSchemas(farm, (message) => log.warn(message));

  const { PERDURE_BIND: bind, PERDURE_CONSOLE_PORT: wantedPort } = environment;
  let handler: Promise<Handler> | undefined;
  const server = createServer(
    { requestTimeout: 30_000, connectionsCheckingInterval: 1000 },
    async (request, response) => {
      protect(request, response);
      if (!ADMIN_API.test(request.url ?? '') && refuseUnlessSmall(request, response, LARGEST_FORM_KIB)) return;
      await (await handler)?.(request, response);
    },
  );
  await once(server.listen(wantedPort, bind), 'listening').catch((error: unknown) => {
    throw explainListenError(error, bind, wantedPort, 'PERDURE_CONSOLE_PORT');
  });

  const localUrl = urlOf(server);
  const url = environment.PERDURE_CONSOLE_URL?.replace(/\/$/, '') ?? localUrl;
  handler = sessionSecret(farm).then((secret) =>
    loadPages({
      NEXTAUTH_URL: url,
      NEXTAUTH_SECRET: secret,
      PERDURE_DATABASE_URL: urls.persistence,
      PERDURE_TRACKING_URL: urls.tracking,
      PERDURE_HOME: farm.home,
    }),
  );
  await handler;
  const stopDuties = await startDuties(consoleDuties(farm), farm, log);
  noteConsole(farm.home, localUrl);

  const link = await firstRunLink(farm);
  const ready: ConsoleReady = { url, firstRunLink: link && url + link };
  if (process.send) process.send(ready);
  else
    console.log(`The console is at ${url}${link ? `\nCreate the first administrator at ${ready.firstRunLink}` : ''}`);

  await stopping;
  const closed = once(server.close(), 'close');
  setTimeout(() => server.closeAllConnections(), 3000).unref();
  stopPreparing();
  await Promise.all([closed, stopDuties()]);
  await disconnect(farm);
}

/** Next.js reads its settings from the environment, as it loads. */
async function loadPages(variables: Record<string, string>): Promise<Handler> {
  Object.assign(process.env, variables, {
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    NEXT_MANUAL_SIG_HANDLE: '1',
  });
  const { default: next } = await import('next');
  const pages = next({ dir: packageRoot(), dev: false });

  // It announces each stage of its own start, which says nothing to an operator.
  const { log } = console;
  console.log = () => {};
  await pages.prepare().finally(() => Object.assign(console, { log }));
  return pages.getRequestHandler();
}

/** Only the console's own scripts run. Next.js finds the nonce in the request's header, and puts it on them. */
function protect(request: IncomingMessage, response: ServerResponse): void {
  const nonce = `'nonce-${randomBytes(16).toString('base64')}'`;
  const policy = [
    "default-src 'self'",
    `script-src ${nonce} 'strict-dynamic'`,
    `style-src 'self' ${nonce}`,
    "style-src-attr 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join('; ');
  Object.assign(request.headers, { 'content-security-policy': policy, 'x-perdure-address': request.url });
  response.setHeader('content-security-policy', policy);
  response.setHeader('x-content-type-options', 'nosniff');
  response.setHeader('referrer-policy', 'same-origin');
}

function urlOf(server: Server): string {
  const { address, port } = server.address() as AddressInfo;
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
