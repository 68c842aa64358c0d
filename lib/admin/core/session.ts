import type { Prisma } from '../../db/generated/client.ts';
import { sqlIn, type Transaction } from '../../db/prisma.ts';
import { FLUSH_AT_COMMIT } from '../../db/session-settings.ts';
import { type Sql, storableJson } from '../../db/sql.ts';
import { type PublishedService, publishedServices } from '../../persistence/postgres/catalogue.ts';
import { listProcesses, type Process } from '../../persistence/postgres/processes.ts';
import type { Inheritance } from '../../settings/inheritance.ts';
import { contains, kindOf, pathOf, type Scope, scopeOf } from '../../settings/scope.ts';
import { readSettings } from '../../settings/table.ts';
import { AdminError, notFound } from './errors.ts';
import type { Farm } from './farm.ts';
import { type Actor, hasRole, type Role, scopesOf } from './roles.ts';

export interface AuditNote {
  readonly action: string;
  readonly scope: Scope;
  readonly target?: string;
  readonly reason?: string | undefined;
  readonly before?: unknown;
  readonly after?: unknown;
  /** What it takes to revert the change, where `before` does not say all. */
  readonly undo?: unknown;
}

interface ScopeCondition {
  OR: { scope: Prisma.StringFilter }[];
}

/** One request by one actor. Use cases reach services only through it, and so only within the actor's scope. */
export class Session {
  readonly farm: Farm;
  readonly actor: Actor;
  readonly sql: Sql;
  /** Servers and databases belong to the whole farm. Their names, addresses and values are for those with a role on it. */
  readonly seesServers: boolean;
  readonly catalogue: () => Promise<PublishedService[]> = once(() => publishedServices(this.sql));
  readonly processes: () => Promise<Process[]> = once(() => listProcesses(this.sql));
  readonly settings: () => Promise<Inheritance> = once(() => readSettings(this.sql));

  constructor(farm: Farm, actor: Actor) {
    this.farm = farm;
    this.actor = actor;
    this.sql = farm.persistence.sql;
    this.seesServers = this.may('observer', 'farm');
  }

  may(role: Role, scope: Scope): boolean {
    return hasRole(this.actor, role, scope);
  }

  /** Whether the actor has the role on the scope, or on any part of it. */
  mayAnywhere(role: Role, scope: Scope): boolean {
    return this.may(role, scope) || scopesOf(this.actor, role).some((granted) => contains(scope, granted));
  }

  /** Outside the actor's scope nothing is found. Inside it, too low a role is refused. */
  require(role: Role, scope: Scope): void {
    if (!this.may('observer', scope)) throw notFound('scope');
    if (!this.may(role, scope)) throw tooLow(role);
  }

  /** Like `require`, and the scope must hold a published service. */
  async requireKnown(role: Role, scope: Scope): Promise<void> {
    this.require(role, scope);
    await this.services(scope);
  }

  /** For filtering, sorting or grouping by server, which would tell their names. */
  requireServers(): void {
    if (!this.seesServers)
      throw new AdminError('not-allowed', 'Servers are shown only to those with a role on the farm.');
  }

  /** The running hosts. With a service, those that have it, in all of these versions. */
  async hosts(service?: string, versions: readonly number[] = []): Promise<Process[]> {
    const alive = (await this.processes()).filter(({ state }) => state === 'alive');
    return service === undefined ? alive : alive.filter((host) => canRun(host, service, versions));
  }

  /** The services under a scope on which the actor has the role. A server's scope has all of the farm's. */
  async services(scope: Scope, role: Role = 'observer'): Promise<PublishedService[]> {
    const isServer = kindOf(scope) === 'server';
    if (isServer) this.require('observer', 'farm');

    const under = (await this.catalogue()).filter((service) => isServer || contains(scope, scopeOf(service)));
    const visible = under.filter((service) => this.may('observer', scopeOf(service)));
    if (visible.length === 0 && scope !== 'farm' && !isServer) throw notFound('scope');

    const allowed = visible.filter((service) => this.may(role, scopeOf(service)));
    if (allowed.length === 0 && visible.length > 0) throw tooLow(role);
    return allowed;
  }

  async serviceNames(scope: Scope, role: Role = 'observer'): Promise<string[]> {
    return (await this.services(scope, role)).map(({ name }) => name);
  }

  /** `what` names the thing in the 404, so that a service outside the actor's scope is not given away. */
  async service(name: string, role: Role, what = 'service'): Promise<PublishedService> {
    const service = (await this.catalogue()).find((candidate) => candidate.name === name);
    if (!service || !this.may('observer', scopeOf(service))) throw notFound(what);
    this.require(role, scopeOf(service));
    return service;
  }

  /** Tells for each service whether the actor may see its variables, bodies and error messages. */
  async dataAccess(): Promise<(service: string) => boolean> {
    const allowed = new Set(
      (await this.catalogue()).filter((service) => this.may('operator', scopeOf(service))).map(({ name }) => name),
    );
    return (service) => allowed.has(service);
  }

  /** A Prisma condition on a `scope` column: the rows at or under `scope` on which the actor has the role. */
  within(scope: Scope, role: Role): { AND: ScopeCondition[] } {
    return { AND: [underAny([scope]), underAny(scopesOf(this.actor, role))] };
  }

  /** Makes a change and writes its audit entry, both or neither. */
  change<Result>(
    work: (transaction: Transaction, audit: (note: AuditNote) => Promise<void>) => Promise<Result>,
  ): Promise<Result> {
    return this.farm.prisma.$transaction(async (transaction) => {
      await sqlIn(transaction)(`select ${FLUSH_AT_COMMIT}`);
      return work(transaction, (note) => this.audit(note, transaction));
    });
  }

  /** Without a transaction, the entry commits by itself. */
  async audit(note: AuditNote, transaction?: Transaction): Promise<void> {
    if (!transaction) return this.change((_transaction, audit) => audit(note));
    const { before, after, undo, ...fields } = note;
    const json = (value: unknown): Prisma.InputJsonValue | undefined =>
      value === undefined || value === null ? undefined : JSON.parse(JSON.stringify(value));
    const data = { ...fields, actor: this.actor.name, before: json(before), after: json(after), undo: json(undo) };
    await transaction.auditEntry.create({ data: storableJson(data), select: { id: true } });
  }
}

export function canRun({ services }: Process, service: string, versions: readonly number[] = []): boolean {
  return Object.hasOwn(services, service) && versions.every((version) => services[service]?.includes(version));
}

export function tooLow(role: Role): AdminError {
  return new AdminError('not-allowed', `This needs the role ${role}. Ask an administrator for it.`);
}

/** Prisma drops an empty `OR`, and then filters nothing. This one always has its `in`, which with no scope matches no row. */
function underAny(scopes: readonly Scope[]): ScopeCondition {
  const prefixes = scopes.flatMap((scope) => {
    // Prisma hands startsWith to LIKE as it is, where _ would match any letter.
    const path = pathOf(scope).replaceAll('_', '\\_');
    return scope === 'farm' ? '' : kindOf(scope) === 'server' ? [] : [`app:${path}/`, `service:${path}/`];
  });
  return { OR: [{ scope: { in: [...scopes] } }, ...prefixes.map((startsWith) => ({ scope: { startsWith } }))] };
}

function once<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let value: Promise<Value> | undefined;
  return () => {
    value ??= read();
    return value;
  };
}
