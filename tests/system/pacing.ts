import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { startFarm } from '../support/farm.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost } from '../support/processes.ts';

const CONFIG = resolve('tests/system/pacing.config.ts');

/** A farm of pacing.config.ts with a short lease, and what its steps have noted. */
export async function startPacedFarm(variables = {}) {
  const NOTES = join(newFolder(), 'notes');
  writeFileSync(NOTES, '');
  const farm = await startFarm({ config: CONFIG, variables: { NOTES, ...variables } });
  await farm.configure('farm', { lease: '2s' });
  return Object.assign(farm, {
    addHost: (more = {}) => launchHost({ ...farm.variables, PERDURE_SERVER: 'web-2', ...more }, CONFIG),
    notes: (prefix) =>
      readFileSync(NOTES, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .filter(({ name }) => name.startsWith(prefix)),
    restart: (signal = 'SIGKILL') => farm.restartHost(signal, CONFIG),
  });
}
