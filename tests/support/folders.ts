import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';

/** An empty folder, which is removed when the run ends. */
export const newFolder = () => mkdtempSync(join(inject('scratchFolder'), 'test-'));
