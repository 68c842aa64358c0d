import type { ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '../../lib/db/database.ts';
import { startEmbedded } from '../../lib/db/embedded/server.ts';
import type { Engine } from './engines.ts';
import { cpuWithDescendants, residentMiB, stopProgram } from './programs.ts';

export interface Running {
  readonly engine: Engine;
  readonly database: Database | undefined;
  /** Both are of its programs, without PostgreSQL. */
  residentMiB(): number;
  cpuMilliseconds(): number;
}

/** Each measurement gets the engine afresh, on empty storage. */
export async function whileRunning<Result>(
  engine: Engine,
  measure: (running: Running) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'perdure-peers-'));
  const server = engine.usesPostgres ? await startEmbedded(folder) : undefined;
  const database = server && new Database('persistence', server.urls.persistence);
  let programs: ChildProcess[] = [];
  try {
    programs = await engine.start(folder, database);
    return await measure({
      engine,
      database,
      residentMiB: () => programs.reduce((sum, program) => sum + residentMiB(program), 0),
      cpuMilliseconds: () => programs.reduce((sum, { pid }) => sum + cpuWithDescendants(Number(pid)), 0),
    });
  } finally {
    await Promise.all(programs.map(stopProgram));
    await database?.close();
    await server?.stop();
    for (const path of [server?.folder ?? folder, folder]) rmSync(path, { recursive: true, force: true });
  }
}

export function databaseOf({ database }: Running): Database {
  if (!database) throw new Error('The engine has been started without a database.');
  return database;
}
