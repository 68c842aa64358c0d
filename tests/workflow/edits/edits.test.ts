// PERDURE_EDITS=100000 tries that many cases, in the same shares. A failure tells its seed, its plans and where it stood.
import { afterAll, expect, test } from 'vitest';
import { fileStore } from '../../../examples/file-store/store.ts';
import { Database } from '../../../lib/db/database.ts';
import { createDatabase, storeOn } from '../../support/database.ts';
import { newFolder } from '../../support/folders.ts';
import { tryEdits } from './cases.ts';
import { randomStart } from './rules.ts';
import { savedStart, savedStates } from './saved.ts';

const CASES = Number(process.env.PERDURE_EDITS ?? 1000);
const SAVED = savedStates(process.env.PERDURE_STATES ?? 'tests/saved/0.1.0-states.json.gz');
const database = new Database('persistence', await createDatabase());
afterAll(() => database.close());

const inFiles = () => fileStore(newFolder());
async function inPostgres() {
  await database.sql('delete from perdure.keys; delete from perdure.instances; delete from perdure.shapes');
  return storeOn(database);
}

test.for([
  ['in memory', 0.74, (maker) => randomStart(maker)],
  ['that 0.1.0 has saved', 0.2, (_maker, seed) => savedStart(SAVED[seed % SAVED.length])],
  ['in the file store', 0.03, (maker) => randomStart(maker, inFiles)],
  ['in PostgreSQL', 0.03, (maker) => randomStart(maker, inPostgres)],
])(
  'a random edit of an instance %s is refused, or keeps the three rules',
  { timeout: CASES * 60 },
  async ([, share, startOf]) => {
    const { fitted, refused, failures } = await tryEdits(CASES * share, 1, startOf);
    expect(failures.slice(0, 1)).toEqual([]);
    expect(Math.min(fitted, refused)).toBeGreaterThan(0);
  },
);
