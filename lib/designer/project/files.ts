// The only place where the designer touches the disk.
import { isUtf8 } from 'node:buffer';
import { createHash, randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  constants,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { Refusal } from '../refusal.ts';
import { Source } from '../text/source.ts';
import { isIgnored, isTypeScript } from './watcher.ts';

const LARGEST_FILE = 1024 * 1024;

export interface File {
  readonly source: Source;
  /** A hash of its bytes. */
  readonly revision: string;
  /** Any other file would be damaged by being written back. */
  readonly isUtf8: boolean;
}

/** The TypeScript files under one folder, named from there with slashes. */
export class Files {
  readonly folder: string;
  private readonly known = new Map<string, File>();

  constructor(folder: string) {
    this.folder = realpathSync(folder);
  }

  nameOf(path: string): string {
    return relative(this.folder, path).split(sep).join('/');
  }

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  /** As it is on the disk now. Nothing if it is gone, is too large, or is a link to somewhere else. */
  read(name: string): File | undefined {
    const path = this.realPathOf(name);
    if (!path || statSync(path).size > LARGEST_FILE) return undefined;
    const bytes = readFileSync(path);
    const [known, revision] = [this.known.get(name), revisionOf(bytes)];
    const file =
      known?.revision === revision ? known : { source: new Source(bytes.toString()), revision, isUtf8: isUtf8(bytes) };
    this.known.set(name, file);
    return file;
  }

  /** Only if it is still as it was when the edit was made. A reader sees the old file or the new one, never a part. */
  replace(name: string, revision: string, source: Source): void {
    const [path, bytes] = [this.realPathOf(name), Buffer.from(source.text)];
    if (bytes.length > LARGEST_FILE) throw new Refusal('The file would be larger than 1 MiB.');
    if (!path || this.read(name)?.revision !== revision) throw stale();

    const draft = join(dirname(path), `.${randomUUID()}`);
    try {
      accessSync(path, constants.W_OK);
      writeFileSync(draft, bytes);
      chmodSync(draft, statSync(path).mode);
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw new Refusal(`${name} cannot be written: ${(error as Error).message}`);
    }
    this.known.set(name, { source, revision: revisionOf(bytes), isUtf8: true });
  }

  create(name: string, text: string): void {
    try {
      writeFileSync(this.pathOf(name), text, { flag: 'wx' });
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new Refusal(code === 'EEXIST' ? `There is already a ${name}.` : `${name} cannot be written: ${message}`);
    }
  }

  /** Takes back a `create`. */
  remove(name: string): void {
    rmSync(this.pathOf(name), { force: true });
  }

  private realPathOf(name: string): string | undefined {
    if (!statSync(this.pathOf(name), { throwIfNoEntry: false })?.isFile()) return undefined;
    const path = realpathSync(this.pathOf(name));
    const inside = relative(this.folder, path);
    return isTypeScript(path) && !isIgnored(inside) && inside.split(sep)[0] !== '..' && !isAbsolute(inside)
      ? path
      : undefined;
  }
}

export function stale(): Refusal {
  return new Refusal('The file has changed since you saw it, so your edit was not made. Here it is as it is now.');
}

function revisionOf(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('base64url');
}
