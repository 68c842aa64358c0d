// Retakes the README's picture from a running demo. It takes a few minutes, so that the charts have something to show.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const MINUTES = Number(process.argv[2] ?? 15);

const home = mkdtempSync(join(tmpdir(), 'perdure-'));
const env = {
  ...process.env,
  PERDURE_HOME: home,
  PERDURE_SERVER: 'web-1',
  PERDURE_HOST_PORT: '0',
  PERDURE_CONSOLE_PORT: '0',
};
const demo = spawn(process.execPath, ['dist/perdure.js', 'start', '--config', 'examples/perdure.config.ts', '--demo'], {
  env,
});
try {
  let link: string | undefined;
  while (!link) link = /http\S+setup\S+/.exec(String((await once(demo.stdout, 'data'))[0]))?.[0];
  await sleep(MINUTES * 60_000);

  const browser = await chromium.launch({ executablePath: execFileSync('which', ['chromium']).toString().trim() });
  const page = await browser.newPage({ viewport: { width: 1440, height: 780 } });
  await page.goto(link, { waitUntil: 'networkidle' });
  await page.getByLabel('Name').fill('admin');
  await page.getByLabel('New password').fill('only for this picture');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: '15m' }).click();
  await page.waitForURL(/period/);
  await page.mouse.move(0, 0);
  await sleep(2000);
  await page.screenshot({ path: 'docs/images/dashboard.png' });
  await browser.close();
} finally {
  demo.kill();
  await once(demo, 'exit');
  rmSync(home, { recursive: true });
}
