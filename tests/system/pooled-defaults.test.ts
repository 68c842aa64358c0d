import { chmodSync } from 'node:fs';
import { onTestFinished, test } from 'vitest';
import { pgbouncer } from '../../examples/farm/parts.ts';
import { newFolder } from '../support/folders.ts';
import { expectFarmToWork, oddDatabase } from '../support/session-defaults.ts';

test("behind PgBouncer too, a farm depends on none of its database's defaults", async () => {
  const [url, folder] = [await oddDatabase(), newFolder()];
  chmodSync(folder, 0o755);
  const pooler = await pgbouncer(url, { folder });
  onTestFinished(() => pooler.stop());
  await pooler.start();
  await expectFarmToWork(url.replace(/:\d+\//, `:${pooler.port}/`));
});
