// The console's side of `perdure dev`. Only that command sends its console a report, and only then is the designer loaded.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { decode } from 'next-auth/jwt';
import { findSession } from '../admin/access/user-sessions.ts';
import type { Farm } from '../admin/core/farm.ts';
import { hasRole } from '../admin/core/roles.ts';
import type { Designer } from '../designer/designer.ts';
import { TERMINATE_STRANDED, type ToConsole } from '../designer/load-report.ts';
import { isLocalRequest, LOOPBACK } from '../wire/local-request.ts';

export class ConsoleDesigner {
  private readonly farm: Farm;
  private designer: Promise<Designer> | undefined;

  constructor(farm: Farm) {
    this.farm = farm;
    process.on('message', ({ config, report }: ToConsole) => {
      this.designer ??= import('../designer/designer.ts').then(({ Designer }) => Designer.open(config, farm.home));
      this.designer.then((designer) => designer.noteLoad(report)).catch(console.error);
    });
  }

  /** The name counts too, since any site can point a name of its own at this machine. */
  isOnFor(request: IncomingMessage): boolean {
    const name = request.headers.host?.replace(/:\d+$/, '') ?? '';
    return this.designer !== undefined && isLocalRequest(request) && LOOPBACK.test(name);
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [{ serveDesigner }, designer] = await Promise.all([
      import('../designer/http.ts'),
      this.designer as Promise<Designer>,
    ]);
    const terminateStranded = (): void => void process.send?.(TERMINATE_STRANDED);
    await serveDesigner(
      { designer, terminateStranded, isAdministrator: (own) => this.isAdministrator(own) },
      request,
      response,
    );
  }

  async close(): Promise<void> {
    await (await this.designer)?.close();
  }

  private async isAdministrator({ headers }: IncomingMessage): Promise<boolean> {
    const token = /(?:^|; *)(?:__Secure-)?next-auth\.session-token=([^;]+)/.exec(headers.cookie ?? '')?.[1];
    const claims = await decode({ token, secret: process.env.NEXTAUTH_SECRET ?? '' }).catch(() => undefined);
    const signedIn = typeof claims?.sessionId === 'string' ? await findSession(this.farm, claims.sessionId) : undefined;
    return signedIn !== undefined && hasRole(signedIn.actor, 'administrator', 'farm');
  }
}
