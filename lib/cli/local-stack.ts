import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { describeAddress, readAddress } from '../db/address/address.ts';
import { connect, type DatabaseUrls, disconnect } from '../db/database.ts';
import { startEmbedded } from '../db/embedded/server.ts';
import { prepareSchema } from '../db/migrations.ts';
import type { ConsoleReady } from './console.ts';
import { LONG_TIMEOUT_MS } from './db/schema.ts';
import { type Environment, outsideDatabases, withTracking } from './environment.ts';
import { beginLifetime } from './lifetime.ts';

/** The database and the console, for whoever runs a host beside them. */
interface LocalStack {
  readonly urls: DatabaseUrls;
  /** Starts the console, prints the addresses, and resolves when it is time to stop. */
  serve(hostUrl: string | undefined, extras?: Extras): Promise<void>;
}

interface Extras {
  /** Runs until it is time to stop. */
  meanwhile?(signal: AbortSignal): Promise<void>;
  /** Turns on the designer of the console's process. */
  startDesigner?(child: ChildProcess): void;
}

/** The embedded database starts first and stops last, so that the host can drain. */
export async function withLocalStack(
  environment: Environment,
  work: (stack: LocalStack) => Promise<void>,
): Promise<void> {
  const lifetime = beginLifetime();
  const outside = outsideDatabases(environment);
  const embedded = outside ? undefined : await startEmbedded(environment.PERDURE_HOME);
  const urls = outside ?? withTracking(embedded?.urls as DatabaseUrls, environment);

  const serve: LocalStack['serve'] = async (hostUrl, { meanwhile, startDesigner } = {}) => {
    const stopping = lifetime.untilStopped();
    const child = fork(process.argv[1] ?? '', ['console'], {
      env: { ...process.env, PERDURE_DATABASE_URL: urls.persistence, PERDURE_TRACKING_URL: urls.tracking },
    });
    const exited = once(child, 'exit');
    startDesigner?.(child);
    const ready = await Promise.race([
      once(child, 'message').then(([message]): ConsoleReady => message),
      exited.then(() => undefined),
      stopping.then(() => void child.kill('SIGTERM')),
    ]);
    // The console has said why, or we were asked to stop.
    if (!ready) {
      process.exitCode = 1;
      await exited;
      return;
    }

    const database = embedded ? `embedded, in ${embedded.folder}` : describeAddress(readAddress(urls.persistence));
    console.log(banner(ready, hostUrl, database, startDesigner !== undefined));
    const stop = new AbortController();
    const side = meanwhile?.(stop.signal);
    const losses = [
      exited.then(() => 'The console has stopped.'),
      ...(embedded
        ? [embedded.ended.then(() => `The embedded PostgreSQL has stopped. Its log is in ${embedded.folder}.`)]
        : []),
    ];
    const loss = await Promise.race([stopping, ...losses]);

    console.log('Stopping: calls and steps that are under way finish first.');
    stop.abort();
    child.kill('SIGTERM');
    await Promise.all([exited, side]);
    if (loss) throw new Error(loss);
  };

  try {
    if (embedded) await upgrade(embedded.urls);
    await work({ urls, serve });
  } finally {
    await embedded?.stop();
  }
}

async function upgrade(urls: DatabaseUrls): Promise<void> {
  const databases = connect(urls, { timeoutMs: LONG_TIMEOUT_MS });
  await Promise.all(
    [databases.persistence, databases.tracking].map((database) => prepareSchema(database, { upgrade: true })),
  ).finally(() => disconnect(databases));
}

function banner(ready: ConsoleReady, hostUrl: string | undefined, database: string, hasDesigner: boolean): string {
  const { url, localUrl, firstRunLink } = ready;
  return [
    '\nPerdure is running. Ctrl-C stops it.\n',
    `  Console   ${url}`,
    ...(hasDesigner ? [`  Designer  ${localUrl}/designer`] : []),
    `  Host      ${hostUrl}`,
    `  Database  ${database}\n`,
    ...(firstRunLink ? ['Create the first administrator with this link. It works once.\n', `  ${firstRunLink}\n`] : []),
  ].join('\n');
}
