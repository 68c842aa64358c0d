import { isFinished } from '../../persistence/contract/instance.ts';
import type { PublishedService } from '../../persistence/postgres/catalogue.ts';
import { measureBacklog } from '../../persistence/postgres/outbox.ts';
import { LEVELS } from '../../settings/schema.ts';
import { type Scope, scopeOf, serverOf } from '../../settings/scope.ts';
import { sumRollups, totalOf } from '../../tracking/figures.ts';
import { METRICS } from '../../tracking/metrics.ts';
import { spanOver } from '../../tracking/period.ts';
import { MINUTE } from '../../tracking/rollups.ts';
import { databaseTime } from '../core/database-time.ts';
import type { Session } from '../core/session.ts';
import { serverViews } from '../services/servers.ts';
import { DatabaseSource } from '../sources/database-source.ts';
import { OLDEST_FIRST } from '../sources/instance-source.ts';
import type { AlertKind } from './kinds.ts';

const MOST_WATCHED = 100;

/** By instance id, the activity that failed. */
export type Watched = Readonly<Record<string, string>>;

export interface Subject {
  readonly scope: Scope;
  readonly services: readonly PublishedService[];
  /** From the open alert, if there is one. */
  readonly watched: Watched;
}

export interface Measurement {
  readonly value: number;
  readonly summary: string;
  /** An open alert stays as it is, whatever the value, while instances that it watches are being tried again. */
  readonly isUndecided?: boolean;
  readonly watched?: Watched;
}

export const MEASURES: Readonly<Record<AlertKind, (session: Session, subject: Subject) => Promise<Measurement>>> = {
  // A resumed instance may fail again. So the alert lasts until the instances have got past the steps that failed.
  async 'suspended-by-fault'(session, { services: all, watched }) {
    const [source, services] = [new DatabaseSource(session), all.map(({ name }) => name)];
    const page = { order: OLDEST_FIRST, limit: MOST_WATCHED };
    const suspended = { services, status: ['suspended' as const], cause: 'fault' as const };
    const value = await source.count(suspended);
    const first = await source.search({ selection: suspended, ...page });
    const known = await source.search({ selection: { services, ids: Object.keys(watched) }, ...page });
    return {
      value,
      summary: `${value} ${value === 1 ? 'instance is' : 'instances are'} suspended by a fault.`,
      isUndecided: known.some(
        ({ id, status, waiting, suspension }) =>
          !isFinished(status) &&
          waiting.includes(watched[id] ?? '') &&
          (!suspension || (value === 0 && suspension.cause === 'fault')),
      ),
      watched: Object.fromEntries(
        first.flatMap(({ id, suspension }) => (suspension?.cause === 'fault' ? [[id, suspension.activity ?? '']] : [])),
      ),
    };
  },

  // Below the level "health" the calls that succeed are not recorded, so every error there would look like 100%.
  async 'error-rate'(session, { services }) {
    const [now, settings] = await Promise.all([databaseTime(session.sql), session.settings()]);
    const counted = services.filter(
      (service) => LEVELS.indexOf(settings.resolve('monitoring', scopeOf(service)).value) >= LEVELS.indexOf('health'),
    );
    const figures = await sumRollups(
      session.farm.tracking.sql,
      { services: counted.map(({ name }) => name) },
      [spanOver(now - 5 * MINUTE, now + 1)],
      [...METRICS.completed, ...METRICS.errors],
      'service',
    );
    const [errors, calls] = [totalOf(figures, METRICS.errors), totalOf(figures)];
    return {
      value: calls === 0 ? 0 : (100 * errors) / calls,
      summary: `${errors} of the last 5 minutes' ${calls} calls have failed or were refused.`,
    };
  },

  async 'timers-late'(session, { services }) {
    const settings = await session.settings();
    const running = services.filter((service) => settings.resolve('running', scopeOf(service)).value);
    const value = await new DatabaseSource(session).longestOverdue(running.map(({ name }) => name));
    return { value, summary: `An instance has been due for ${Math.round(value)} seconds, and no host has taken it.` };
  },

  async 'server-gone'(session, { scope }) {
    const lost = (await serverViews(session)).filter(
      ({ name, lostProcesses }) => lostProcesses > 0 && (serverOf(scope) ?? name) === name,
    );
    const names = lost.map(({ name, state }) => (state === 'alive' ? `A process of ${name}` : name));
    return { value: lost.length, summary: `${names.join(', ')} stopped answering.` };
  },

  async 'tracking-backlog'({ sql }) {
    const { seconds } = await measureBacklog(sql);
    return { value: seconds, summary: `Tracking records have waited ${Math.round(seconds)} seconds to be shipped.` };
  },
};
