// Opens each page of the console in Chromium, on a farm with a history, and then with 2,000 more applications.
// Usage: npm run bench:browser -- [loads of each page]
import { execFileSync } from 'node:child_process';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { withFarm } from './support/farm.ts';
import { fill } from './support/fill.ts';
import { percentile, printTable } from './support/measuring.ts';

const INSTANCES = 2000;
const LOADS = Number(process.argv[2] ?? 1);

const CHART = 'figure svg';
const DIAGRAM = '[aria-label=Diagram] .card';

/** A page, something to click on it, and what that click makes appear. */
interface Case {
  readonly path: string;
  readonly click: string;
  readonly appears: string;
  /** What is drawn after the page has become usable, if anything. */
  readonly drawn?: string;
}

interface Figures {
  /** In bytes as sent, compressed: those that the page waits for, and all. */
  readonly firstScripts: number;
  readonly scripts: number;
  /** In bytes as parsed. */
  readonly html: number;
  /** In milliseconds since the navigation began. */
  readonly served: number;
  readonly usable: number;
  readonly drawn: number;
  readonly click: number;
}

const COLUMNS: readonly [figure: keyof Figures, label: string, unit: number][] = [
  ['firstScripts', 'scripts until usable, kB', 1000],
  ['scripts', 'all scripts, kB', 1000],
  ['html', 'HTML, kB', 1000],
  ['served', 'served, ms', 1],
  ['usable', 'usable, ms', 1],
  ['drawn', 'all drawn, ms', 1],
  ['click', 'click, ms', 1],
];

const opening = (button: string): Omit<Case, 'path'> => ({
  click: `button:has-text("${button}")`,
  appears: '[role=dialog]',
});

function casesWith(instance: string): Record<string, Case> {
  return {
    Dashboard: { path: '/', drawn: CHART, click: 'a:text-is("24h")', appears: '[aria-current][href*="24h"]' },
    Instances: { path: '/instances', click: 'a[href$="status=idle"]', appears: '[aria-label=Status] [aria-current]' },
    'An instance': {
      path: `/instances/${instance}`,
      drawn: DIAGRAM,
      click: 'a:text-is("Latest first")',
      appears: '[aria-current][href$="latest"]',
    },
    Tracked: { path: '/tracked', click: 'a:has-text("Next page")', appears: '[aria-label=Pages] [href="/tracked"]' },
    Events: { path: '/events', click: 'tbody input', appears: 'aside dl' },
    Services: { path: '/services', click: 'tbody a', appears: DIAGRAM },
    'A service': { path: '/services/Claim', drawn: DIAGRAM, ...opening('Send Open') },
    Endpoints: { path: '/endpoints', click: 'tbody a', appears: 'main fieldset' },
    Servers: { path: '/servers', ...opening('Find an id') },
    Settings: {
      path: '/settings',
      click: '[data-setting=persistence] :not(:checked)[type=radio]',
      appears: '.sticky:not([hidden])',
    },
    'Bulk commands': { path: '/farm/bulk', click: 'a:text-is("Instances")', appears: '[aria-label=Instances]' },
    Alerts: { path: '/farm/alerts', ...opening('Add a rule') },
    'Audit log': { path: '/farm/audit', ...opening('Filter') },
    Users: { path: '/farm/users', ...opening('Add a user') },
    'Tokens and keys': { path: '/farm/tokens', ...opening('Create an application key') },
    Databases: { path: '/farm/databases', drawn: CHART, ...opening('Purge old data') },
  };
}

await withFarm(async (farm) => {
  const [, baseURL] = await Promise.all([farm.host('bench/support/history.config.ts'), farm.console()]);
  await fill(farm.databases, 0, INSTANCES);
  const api = farm.api(baseURL);
  const { link } = await api.post<{ link: string }>('/users', { name: 'bench', role: 'administrator', scope: 'farm' });
  const { items } = await api.get<{ items: [{ id: string }] }>('/instances?status=idle');

  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim(),
  });
  try {
    const page = await browser.newPage({ baseURL });
    await page.goto(link);
    await untilUsable(page);
    await page.getByLabel('New password').fill('only for this benchmark');
    await page.keyboard.press('Enter');
    await page.waitForURL('/');
    const options = { baseURL, storageState: await page.context().storageState() };
    await page.close();

    const report = async (heading: string): Promise<void> => {
      const rows: string[][] = [];
      for (const [name, one] of Object.entries(casesWith(items[0].id))) {
        const loads: Figures[] = [];
        while (loads.length < LOADS) loads.push(await measure(browser, options, one));
        const middle = (figure: keyof Figures): number =>
          percentile(
            loads.map((load) => load[figure]),
            0.5,
          );
        rows.push([name, ...COLUMNS.map(([figure, , unit]) => (middle(figure) / unit).toFixed(0))]);
      }
      printTable([heading, ...COLUMNS.map(([, label]) => label)], rows);
    };
    await report('2 applications');
    await farm.host('bench/crowd.config.ts');
    await report('2,002 applications');
  } finally {
    await browser.close();
  }
});

/** With nothing in the browser's cache, from a console that has served the page before. */
async function measure(
  browser: Browser,
  options: BrowserContextOptions,
  { path, click, appears, drawn: lastPart = 'h1' }: Case,
): Promise<Figures> {
  const page = await browser.newPage(options);
  await page.request.get(path);
  await page.goto(path, { waitUntil: 'commit' });
  const usable = await untilUsable(page);
  const drawn = Number(
    await (
      await page.waitForFunction((part) => document.querySelector(part) && performance.now(), lastPart)
    ).jsonValue(),
  );
  await page.waitForLoadState('load');
  const sizes = await page.evaluate((usableAt) => {
    const [html] = performance.getEntriesByType('navigation') as [PerformanceNavigationTiming];
    const resources = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
    const scripts = resources.filter(({ name }) => /\.js\b/.test(name));
    const bytesOf = (some: PerformanceResourceTiming[]): number =>
      some.reduce((sum, one) => sum + one.encodedBodySize, 0);
    return {
      firstScripts: bytesOf(scripts.filter(({ responseEnd }) => responseEnd < usableAt)),
      scripts: bytesOf(scripts),
      html: html.decodedBodySize,
      served: html.responseEnd,
    };
  }, usable);

  const response = await page
    .locator(click)
    .first()
    .evaluate(async (target: HTMLElement, selector) => {
      const began = performance.now();
      target.click();
      do await new Promise(requestAnimationFrame);
      while (!document.querySelector(selector) && performance.now() - began < 30_000);
      return document.querySelector(selector) ? performance.now() - began : Number.NaN;
    }, appears);
  await page.close();
  return { ...sizes, usable, drawn, click: response };
}

/** Resolves to the time since the navigation began at which React had taken over the page's own content. */
async function untilUsable(page: Page): Promise<number> {
  const time = await page.waitForFunction(
    () => Object.keys(document.querySelector('h1') ?? {}).some((key) => key.startsWith('__react')) && performance.now(),
  );
  return Number(await time.jsonValue());
}
