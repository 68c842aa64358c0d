import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { type InstanceStore, LocalStore, type ShelvedInstance } from 'perdure';

/** Keeps each instance in a JSON file. Only one host may use a folder. */
export function fileStore(folder: string, server?: string): InstanceStore {
  const fileOf = (id: string): string => join(folder, `${id}.json`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });

  return new LocalStore({
    server,
    shelf: {
      load: () =>
        readdirSync(folder)
          .filter((name) => name.endsWith('.json'))
          .map((name): ShelvedInstance => JSON.parse(readFileSync(join(folder, name), 'utf8'))),

      // A rename is all or nothing, so a crash leaves the old file or the new one.
      write(instance) {
        const draft = `${fileOf(instance.id)}.draft`;
        writeFileSync(draft, JSON.stringify(instance), { flush: true });
        renameSync(draft, fileOf(instance.id));
        flushFolder(folder);
      },

      remove(id) {
        rmSync(fileOf(id));
        flushFolder(folder);
      },
    },
  });
}

function flushFolder(folder: string): void {
  const descriptor = openSync(folder, 'r');
  fsyncSync(descriptor);
  closeSync(descriptor);
}
