import { dirname, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { Database, type DatabaseUrls } from '../db/database.ts';
import { StrandingError } from '../host/deployment-check.ts';
import type { Host } from '../host/host.ts';
import { commandInstances } from '../persistence/postgres/commands.ts';
import { withCompanions } from './companions.ts';
import { loadConfig } from './config-file.ts';
import { type Environment, outsideDatabases, readEnvironment } from './environment.ts';
import { hostFor } from './host.ts';
import { createLog } from './log.ts';
import { ask } from './question.ts';

/** An editor saves in several steps. */
const SETTLE = 100;

export async function runDev({ config: file }: { config: string }): Promise<void> {
  const environment = readEnvironment();
  if (outsideDatabases(environment))
    throw new Error(
      '"perdure dev" lets anyone call, and so runs only on the embedded database. Unset PERDURE_DATABASE_URL.',
    );

  await withCompanions(environment, async ({ urls, serve }) => {
    const reloader = new Reloader(environment, urls, file);
    await reloader.reload();

    const folder = dirname(resolve(file));
    const ignored = (path: string): boolean =>
      path === environment.PERDURE_HOME || /(^|[/\\])(node_modules|\.[^./\\])/.test(relative(folder, path));
    const watcher = watch(folder, { ignored, ignoreInitial: true }).on(
      'all',
      (_event, path) => /\.[cm]?[jt]s$/.test(path) && reloader.reloadSoon(),
    );
    await serve(reloader.host?.url ?? 'starts once the services load').finally(async () => {
      await watcher.close();
      await reloader.stop();
    });
  });
}

class Reloader {
  host: Host | undefined;
  private readonly environment: Environment;
  private readonly urls: DatabaseUrls;
  private readonly file: string;
  private latest: Promise<void> = Promise.resolve();
  private isQueued = false;

  constructor(environment: Environment, urls: DatabaseUrls, file: string) {
    this.environment = environment;
    this.urls = urls;
    this.file = file;
  }

  reloadSoon(): void {
    if (this.isQueued) return;
    this.isQueued = true;
    this.latest = this.latest.then(async () => {
      await sleep(SETTLE);
      this.isQueued = false;
      await this.reload();
    });
  }

  /** Services that do not load leave the ones before them running. */
  async reload(): Promise<void> {
    const { environment, urls } = this;
    try {
      const { default: config } = await loadConfig(this.file);
      await this.host?.stop();
      this.host = undefined;
      this.host = await hostFor(environment, urls, config, createLog(environment), { needsNoKeys: true });
      console.log(`The services are loaded, at ${this.host.url}`);
    } catch (error) {
      console.error(`\n${(error as Error).message}\n`);
      if (error instanceof StrandingError && (await this.offerToTerminate(error))) await this.reload();
    }
  }

  async stop(): Promise<void> {
    await this.latest;
    await this.host?.stop();
  }

  private async offerToTerminate({ strandings }: StrandingError): Promise<boolean> {
    const ids = strandings.flatMap(({ instanceIds }) => instanceIds);
    if (!(await ask(`Terminate those ${ids.length} instances, and go on?`))) return false;

    const database = new Database('persistence', this.urls.persistence);
    const command = {
      name: 'terminate',
      reason: 'An edit has stranded it.',
      by: 'perdure dev',
      at: Date.now(),
    } as const;
    await database.transaction((sql) => commandInstances(sql, ids, command)).finally(() => database.close());
    return true;
  }
}
