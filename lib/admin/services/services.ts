import { z } from 'zod';
import { groupBy } from '../../db/grouping.ts';
import { isFinished, STATUSES, type Status } from '../../persistence/contract/instance.ts';
import type { StatusCount } from '../../persistence/contract/store.ts';
import { type PublishedService, publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { nameSchema } from '../../persistence/query/filter.ts';
import { pathOf, type Scope, scopeOf, serverOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import type { Outline } from '../../workflow/definition/outline.ts';
import { notFound } from '../core/errors.ts';
import { canRun, type Session } from '../core/session.ts';
import { defineUseCase, limit, type Page, wholeNumber } from '../core/use-case.ts';
import { DatabaseSource } from '../sources/database-source.ts';

export type Counts = Readonly<Record<Status, number>>;

export interface VersionView {
  readonly version: number;
  readonly counts: Counts;
  /** Whether any server can run it now. */
  readonly isHosted: boolean;
  /** Their names, for someone with a role on the farm. */
  readonly servers: readonly string[];
  /** Its unfinished instances, if no server can run them. */
  readonly stranded: number;
}

export interface ServiceView extends PublishedService {
  readonly scope: Scope;
  /** Where callers reach it on a host. */
  readonly path: string;
  /** Whether its application is running. */
  readonly isRunning: boolean;
  /** False also if each of its hosts is on a server that is stopped. In a server's scope, only that one counts. */
  readonly isServing: boolean;
  readonly currentVersion: number;
  /** The setting behind `currentVersion`. */
  readonly chosenVersion: number | 'newest';
  readonly isChoiceTemporary: boolean;
  readonly counts: Counts;
  /** Newest first. */
  readonly versions: readonly VersionView[];
}

export const listServices = defineUseCase(
  {
    route: 'GET /services',
    summary: 'List the services, with their versions and live counts',
    role: 'observer',
    input: z.strictObject({
      scope: scopeOrFarmSchema,
      /** Looked for in site/application/service. */
      text: nameSchema.toLowerCase().optional(),
      /** All of them unless given. */
      limit: limit.unwrap().optional(),
      cursor: wholeNumber.default(0),
    }),
  },
  async (session, { scope, text = '', limit = Infinity, cursor }): Promise<Page<ServiceView> & { total: number }> => {
    const server = serverOf(scope);
    const hosts = (await session.hosts()).filter((host) => host.server === server);
    const matching = (await session.services(scope)).filter(
      (service) =>
        pathOf(scopeOf(service)).toLowerCase().includes(text) &&
        (server === undefined || hosts.some((host) => canRun(host, service.name))),
    );
    const end = cursor + limit;
    return {
      items: await serviceViews(session, matching.slice(cursor, end), server),
      nextCursor: end < matching.length ? String(end) : null,
      total: matching.length,
    };
  },
);

export const getService = defineUseCase(
  {
    route: 'GET /services/{service}',
    summary: 'Show a service with the tree and the schemas of one version, its current one unless given',
    role: 'observer',
    input: z.strictObject({ service: nameSchema, version: wholeNumber.optional() }),
  },
  async (
    session,
    { service: name, version },
  ): Promise<ServiceView & { version: number; outline: Outline; addresses: string[] }> => {
    const [view] = await serviceViews(session, [await session.service(name, 'observer')]);
    const shown = (await publishedVersions(session.sql, [name])).find(
      (published) => published.version === (version ?? view?.currentVersion),
    );
    if (!view || !shown) throw notFound('version');

    const hosts = session.seesServers ? await session.hosts(name) : [];
    return {
      ...view,
      version: shown.version,
      outline: shown.outline,
      addresses: hosts.flatMap(({ report }) => (report.address ? report.address + view.path : [])),
    };
  },
);

export async function serviceViews(
  session: Session,
  services: readonly PublishedService[],
  onServer?: string,
): Promise<ServiceView[]> {
  const [published, totalsOf, hosts, settings] = await Promise.all([
    session.sql<{ service: string; version: number }>(
      'select service, version from perdure.service_versions where service = any ($1) order by version desc',
      [services.map(({ name }) => name)],
    ),
    statusCounts(session),
    session.hosts(),
    session.settings(),
  ]);
  const versionsOf = groupBy(published, ({ service }) => service);

  return services.map((service) => {
    const { name, site, application } = service;
    const scope = scopeOf(service);
    const totals = totalsOf.get(name) ?? [];
    const versions = (versionsOf.get(name) ?? []).map(({ version }): VersionView => {
      const own = totals.filter((total) => total.version === version);
      const servers = [...new Set(hosts.filter((host) => canRun(host, name, [version])).map(({ server }) => server))];
      const unfinished = own.reduce((sum, { status, count }) => (isFinished(status) ? sum : sum + count), 0);
      const isHosted = servers.length > 0;
      return {
        version,
        isHosted,
        servers: session.seesServers ? servers : [],
        counts: countsOf(own),
        stranded: isHosted ? 0 : unfinished,
      };
    });

    const isRunning = settings.resolve('running', scope).value;
    const own = hosts.filter((host) => canRun(host, name) && (onServer ?? host.server) === host.server);
    const { value: chosen, until } = settings.resolve('currentVersion', scope);
    const newest = versions.find(({ isHosted }) => isHosted) ?? versions[0];
    return {
      ...service,
      scope,
      path: `/${site}/${application}/${name}`,
      isRunning,
      isServing:
        own.length === 0 ? isRunning : own.some(({ server }) => settings.resolve('running', scope, server).value),
      currentVersion: chosen === 'newest' ? (newest?.version ?? 1) : chosen,
      chosenVersion: chosen,
      isChoiceTemporary: until !== undefined,
      counts: countsOf(totals),
      versions,
    };
  });
}

/** By service: those in the database, and those that running hosts keep. */
export async function statusCounts(session: Session): Promise<Map<string, StatusCount[]>> {
  const [stored, hosts] = await Promise.all([new DatabaseSource(session).totals(), session.hosts()]);
  const kept = hosts.flatMap(({ report }) => report.kept);
  return groupBy([...stored, ...kept], ({ service }) => service);
}

export function countsOf(totals: readonly Pick<StatusCount, 'status' | 'count'>[]): Counts {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  for (const { status, count } of totals) counts[status] += count;
  return counts;
}
