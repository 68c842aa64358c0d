import type { Client } from './client.ts';

const DAY = 86_400_000;

/** The ways into one farm's console. */
export interface Doors {
  readonly api: Client;
  /** For someone whose only role is on the small application. */
  readonly narrowApi: Client;
  readonly pages: Client;
}

/** Everything that the console reads, by name. Each farm has the same names. */
export async function readsOf({ api, narrowApi, pages }: Doors): Promise<Record<string, () => Promise<unknown>>> {
  const daysAgo = (days: number): string => new Date(Date.now() - days * DAY).toISOString();
  const old = await api.get<{ items: [{ id: string; updatedAt: string }]; nextCursor: string }>(
    `/instances?createdTo=${daysAgo(20)}`,
  );
  const oldEvents = await api.get<{ nextCursor: string }>(`/events?to=${daysAgo(20)}`);
  const [{ id, updatedAt }] = old.items;

  const routes = {
    'dashboard, 1 hour': '/dashboard?period=1h',
    'dashboard, 30 days': '/dashboard?period=30d',
    'dashboard, 30 days in India': '/dashboard?period=30d&timeZone=Asia/Kolkata',
    'dashboard of a server': '/dashboard?scope=server:filler',
    'an instance': `/instances/${id}`,
    'instances, newest first': '/instances',
    'instances, oldest first': '/instances?sort=created',
    'instances, a deep page': `/instances?cursor=${old.nextCursor}`,
    'instances of the small application': '/instances?scope=app:bench/small',
    'instances by a common status': '/instances?status=completed',
    'instances by a rare status': '/instances?status=suspended',
    'instances by key': '/instances?key=C-4242',
    'instances by created time': `/instances?createdTo=${daysAgo(20)}`,
    'instances by a rare promoted value': '/instances?where=amount=4242',
    'instances by a common promoted value': '/instances?where=status=closed',
    'instances by a promoted range': '/instances?where=amount<0',
    'instances over 5,000, largest first': '/instances?where=amount>5000&sort=-var.amount',
    'idle instances over 5,000, largest first': '/instances?where=amount>5000&status=idle&sort=-var.amount',
    'instances by a wide range of old ones': '/instances?where=amount<300000',
    'instances by fault': '/instances?fault=negative-amount',
    'instances by activity': '/instances?activity=Close',
    'instances by version': '/instances?version=1',
    'instances by server': '/instances?server=filler',
    'instances by updated time': `/instances?updatedFrom=${updatedAt}`,
    'instances by due time': `/instances?dueTo=${daysAgo(-340)}`,
    ...Object.fromEntries(
      ['updated', 'due', 'service', 'version', 'status', 'server', 'var.amount'].map((field) => [
        `instances sorted by ${field}`,
        `/instances?sort=-${field}`,
      ]),
    ),
    ...Object.fromEntries(
      ['status', 'server', 'fault', 'activity'].map((field) => [
        `instances grouped by ${field}`,
        `/instances?group=${field}`,
      ]),
    ),
    search: '/search?text=4242',
    'search by a short id': `/search?text=${id.slice(-12)}`,
    'instances by a short id': `/instances?ids=${id.slice(-12)}`,
    'instances by a part of a title': '/instances?text=-4242',
    'instances by a text that most have': '/instances?text=closed',
    events: '/events',
    'events, a deep page': `/events?cursor=${oldEvents.nextCursor}`,
    'events of an instance': `/events?instance=${id}`,
    'events of the small application': '/events?scope=app:bench/small',
    'events, errors only': '/events?severity=error',
    'events by a name that none has': '/events?name=Nothing',
    'tracked instances': '/tracked-instances',
    'tracked instances, faulted': '/tracked-instances?outcome=faulted',
    'tracked instances, unfinished': '/tracked-instances?outcome=unfinished',
    'activities of a service': '/services/Claim/activities',
    ...byPath('/services', '/servers', '/settings', '/databases', '/alerts', '/audit', '/bulk'),
  };
  const addresses = {
    dashboard: '/',
    'dashboard, 30 days': '/?period=30d',
    'an instance': `/instances/${id}`,
    'a service': '/services/Claim',
    ...byPath('/instances', '/tracked', '/events', '/services', '/endpoints', '/servers', '/settings'),
    ...byPath('/farm/databases', '/farm/alerts', '/farm/audit', '/farm/bulk', '/farm/users', '/farm/tokens'),
  };

  const through = (client: Client, prefix: string, paths: object): [string, () => Promise<unknown>][] =>
    Object.entries(paths).map(([name, path]) => [`${prefix}: ${name}`, () => client.send('GET', path)]);
  return Object.fromEntries([
    ...through(api, 'API', routes),
    ...through(narrowApi, 'API, one small application', byPath('/dashboard', '/instances', '/events')),
    ...through(pages, 'page', addresses),
  ]);
}

function byPath(...paths: string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [path.replace(/.*\//, ''), path]));
}
