import { z } from 'zod';
import { groupBy, sumOf } from '../../db/grouping.ts';
import { NO_VERSION, type Status, UNFINISHED } from '../../persistence/contract/instance.ts';
import type { ServiceLoad } from '../../persistence/contract/load.ts';
import type { StatusCount } from '../../persistence/contract/store.ts';
import { COUNT_LIMIT, type FaultGroup } from '../../persistence/postgres/counts.ts';
import type { Selection } from '../../persistence/query/filter.ts';
import type { Level } from '../../settings/schema.ts';
import { scopeOf, serverOf } from '../../settings/scope.ts';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { databaseTime } from '../core/database-time.ts';
import { canRun } from '../core/session.ts';
import { defineUseCase } from '../core/use-case.ts';
import { isoTime } from '../instances/row.ts';
import { type LimitView, listLimits } from '../limits/limits.ts';
import { type ScheduleStanding, scheduleStandings } from '../schedules/schedules.ts';
import { countsOf, serviceViews } from '../services/services.ts';
import { DatabaseSource } from '../sources/database-source.ts';
import { summarizeTasks } from '../tasks/tasks.ts';
import { getHistory, type History, mostFirst, type Ranked } from './history.ts';
import { mergeLoads } from './load.ts';
import { periodInput } from './period.ts';

const LONG_STEP = 60_000;
const LONG_WAIT = 1000;

type Unfinished = Readonly<Record<(typeof UNFINISHED)[number], number>>;

export interface LiveFigures {
  readonly persisted: Unfinished;
  /** In hosts' memory, or in stores of their own. */
  readonly keptByHosts: Unfinished;
  readonly topRunning: readonly Ranked[];
  readonly topSuspended: readonly Ranked[];
  /** Of the services that have anything running or waiting. */
  readonly load: readonly ServiceLoad[];
  readonly attention: {
    /** Services whose calls or instances have waited over a second for lack of room. */
    readonly atLimit: readonly Pick<ServiceLoad, 'service' | 'longestWaitMs' | 'commonestStep'>[];
    readonly looping: readonly (ServiceLoad['looping'] & { service: string })[];
    readonly faults: readonly (Omit<FaultGroup, 'reason'> & { reason: string | null })[];
    /** Active instances that have not been saved since that time. */
    readonly longRunning: { readonly count: number; readonly since: string };
    readonly stranded: readonly { service: string; version: number; count: number }[];
    /** Children that wait for their first turn, of services that no running host has. */
    readonly unhostedChildren: readonly Ranked[];
    /** The instances that have messages set aside, by service. */
    readonly setAside: readonly Ranked[];
    readonly stopped: readonly string[];
    /** Those that are alive and answer 503 for a service here. Their names are null without a role on the farm. */
    readonly stoppedServers: readonly (string | null)[];
    /** The open tasks whose people have all been disabled or removed, by service. */
    readonly orphanedTasks: readonly Ranked[];
    readonly pausedLimits: readonly Pick<LimitView, 'name' | 'waiting' | 'isWaitingCapped'>[];
    /** Those that are overdue, or have had occurrences in the last day that did not run. */
    readonly schedules: readonly ScheduleStanding[];
  };
  /** The monitoring levels of the scope's services. */
  readonly levels: readonly Level[];
}

export const getLiveFigures = defineUseCase(
  {
    route: 'GET /dashboard/live',
    summary: 'The unfinished instances now, and what needs attention',
    role: 'observer',
    input: z.strictObject({ scope: scopeOrFarmSchema }),
  },
  async (session, { scope }): Promise<LiveFigures> => {
    const { sql } = session;
    const services = await session.services(scope);
    const server = serverOf(scope);
    const selection: Selection = { services: services.map(({ name }) => name), server };
    const names = new Set(selection.services);
    const since = isoTime((await databaseTime(sql)) - LONG_STEP);

    const database = new DatabaseSource(session);
    const [stored, faults, setAside, longRunning, views, processes, settings, seesData, limits, schedules, orphans] =
      await Promise.all([
        database.totals(server),
        database.faults(selection),
        database.groups({ ...selection, setAside: true }, 'service'),
        database.count({ ...selection, status: ['active'], updatedTo: since }, COUNT_LIMIT + 1),
        serviceViews(session, services),
        session.processes(),
        session.settings(),
        session.dataAccess(),
        listLimits(session, { scope }),
        scheduleStandings(session, scope),
        summarizeTasks(session, { scope, orphaned: true }),
      ]);
    const inScope = (totals: readonly StatusCount[]): StatusCount[] =>
      totals.filter(({ service }) => names.has(service));
    const hosts = processes.filter(
      (process) => process.state === 'alive' && (server ?? process.server) === process.server,
    );
    const load = mergeLoads(
      hosts.flatMap(({ report }) => report.load ?? []).filter(({ service }) => names.has(service)),
    );
    const isStopped = (host: (typeof hosts)[number]): boolean =>
      views.some(
        ({ name, scope, isRunning }) =>
          isRunning && canRun(host, name) && !settings.resolve('running', scope, host.server).value,
      );
    const kept = inScope(hosts.flatMap(({ report }) => report.kept));
    // A child may be of a service that was never published, and so lies in no scope but the farm.
    const unhosted = (scope === 'farm' && session.seesServers ? stored : inScope(stored)).filter(
      ({ service, version }) =>
        version === NO_VERSION && !processes.some((process) => process.state === 'alive' && canRun(process, service)),
    );

    return {
      persisted: unfinishedOf(inScope(stored)),
      keptByHosts: unfinishedOf(kept),
      topRunning: topOf(inScope(stored), ['active', 'idle']),
      topSuspended: topOf(inScope(stored), ['suspended']),
      load,
      attention: {
        atLimit: load
          .filter(({ isAtLimit, longestWaitMs }) => isAtLimit && longestWaitMs > LONG_WAIT)
          .map(({ service, longestWaitMs, commonestStep }) => ({ service, longestWaitMs, commonestStep })),
        looping: load.flatMap(({ service, looping }) => (looping.count > 0 ? { service, ...looping } : [])),
        faults: faults.map((group) => ({ ...group, reason: seesData(group.service) ? group.reason : null })),
        longRunning: { count: longRunning, since },
        stranded: views.flatMap(({ name, versions }) =>
          versions
            .filter(({ stranded }) => stranded > 0)
            .map(({ version, stranded }) => ({ service: name, version, count: stranded })),
        ),
        unhostedChildren: topOf(unhosted, UNFINISHED),
        setAside: ranked([
          ...setAside.map(({ value: service, count }) => ({ service, count })),
          ...kept.flatMap(({ service, withSetAside: count }) => (count ? { service, count } : [])),
        ]),
        stopped: [
          ...new Set(
            views.filter(({ isRunning }) => !isRunning).map(({ site, application }) => `${site}/${application}`),
          ),
        ],
        stoppedServers: [...new Set(hosts.filter(isStopped).map((host) => (session.seesServers ? host.server : null)))],
        orphanedTasks: orphans.byService,
        pausedLimits: limits.items.flatMap(({ name, isPaused, waiting, isWaitingCapped }) =>
          isPaused ? { name, waiting, isWaitingCapped } : [],
        ),
        schedules: schedules.filter(({ state, notRunInLastDay }) => state === 'overdue' || notRunInLastDay > 0),
      },
      levels: [...new Set(services.map((service) => settings.resolve('monitoring', scopeOf(service), server).value))],
    };
  },
);

export const getDashboard = defineUseCase(
  {
    route: 'GET /dashboard',
    summary: 'The whole dashboard: the live figures and the history',
    role: 'observer',
    input: periodInput,
  },
  async (session, input): Promise<LiveFigures & History> => {
    const [live, history] = await Promise.all([
      getLiveFigures(session, { scope: input.scope }),
      getHistory(session, input),
    ]);
    return { ...live, ...history };
  },
);

function unfinishedOf(totals: readonly StatusCount[]): Unfinished {
  const { active, idle, suspended } = countsOf(totals);
  return { active, idle, suspended };
}

function topOf(totals: readonly StatusCount[], statuses: readonly Status[]): Ranked[] {
  return ranked(totals.filter(({ status }) => statuses.includes(status))).slice(0, 5);
}

function ranked(totals: readonly { service: string; count: number }[]): Ranked[] {
  const byService = groupBy(totals, ({ service }) => service);
  return Array.from(byService, ([name, own]) => ({ name, count: sumOf(own, ({ count }) => count) })).sort(mostFirst);
}
