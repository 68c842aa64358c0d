import { type Contract, defineConfig, defineService, type Service, z } from 'perdure';

const SITES = 20;
const APPLICATIONS_IN_A_SITE = 100;

const order = (number: number): Service<Contract['operations'], unknown> =>
  defineService({
    name: `Order${number}`,
    operations: { Place: { request: z.object({ id: z.string() }) } },
    body: (w) => w.receive('Place', { createsInstance: true }),
  });

const numbered = <Value>(stem: string, count: number, make: (number: number) => Value): Record<string, Value> =>
  Object.fromEntries(Array.from({ length: count }, (_, number) => [`${stem}-${number}`, make(number)]));

/** 2,000 applications, with one service in each. */
export default defineConfig({
  sites: numbered('site', SITES, (site) =>
    numbered('application', APPLICATIONS_IN_A_SITE, (application) => [
      order(site * APPLICATIONS_IN_A_SITE + application),
    ]),
  ),
});
