import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { packageRoot } from '../db/package-root.ts';
import { refuseUnlessSmall } from '../wire/announced-size.ts';
import type { ConsoleDesigner } from './console-designer.ts';

const LARGEST_FORM_KIB = 8192;
/** It limits bodies as it reads them. Signing in and the pages do not, and dots could lead to those. */
const ADMIN_API = /^\/api\/v1\/(?!.*(\.|%2e){2})/i;

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Next.js reads its settings from the environment, as it loads. */
export async function loadPages(designer: ConsoleDesigner, variables: Record<string, string>): Promise<Handler> {
  Object.assign(process.env, variables, {
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    NEXT_MANUAL_SIG_HANDLE: '1',
  });
  // The build has left its own small copy of Next.js here, with the configuration that this copy cannot load by itself.
  const fromBuild = createRequire(join(packageRoot(), '.next/package.json'));
  const { config } = fromBuild('./required-server-files.json') as { config: object };
  process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
  const next = fromBuild('next') as typeof import('next').default;
  const pages = next({ dir: packageRoot(), dev: false });

  // It announces each stage of its own start, which says nothing to an operator.
  const { log } = console;
  console.log = () => {};
  await pages.prepare().finally(() => Object.assign(console, { log }));

  const handle = pages.getRequestHandler();
  return async (request, response) => {
    const hasDesigner = designer.isOnFor(request);
    if (hasDesigner && request.url === '/designer/api') return designer.serve(request, response);
    request.headers['x-perdure-designer'] = hasDesigner ? 'on' : 'off';
    protect(request, response);
    if (!ADMIN_API.test(request.url ?? '') && refuseUnlessSmall(request, response, LARGEST_FORM_KIB)) return;
    await handle(request, response);
  };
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
