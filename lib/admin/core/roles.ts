import { contains, type Scope } from '../../settings/scope.ts';

/** Each may do all that the one before it may. */
export const ROLES = ['observer', 'operator', 'administrator'] as const;

export type Role = (typeof ROLES)[number];

export interface Grant {
  readonly role: Role;
  readonly scope: Scope;
}

/** Whoever is acting: a person, or a program with a token. */
export interface Actor {
  readonly name: string;
  readonly grants: readonly Grant[];
  /** Set for a person. */
  readonly userId?: string;
  /** A person's. They decide only which tasks the person gets. */
  readonly groups?: readonly string[];
  /** When a person's account was made. What was done under their name before then was someone else's. */
  readonly since?: number;
  /** Set for a program. */
  readonly tokenId?: string;
  /** The user who owns the tokens and links that this actor makes: the person, or a token's owner. Unset for a command that works on the database itself. */
  readonly ownerId?: string | undefined;
}

/** The scopes on which the actor has at least this role. */
export function scopesOf({ grants }: Pick<Actor, 'grants'>, role: Role): Scope[] {
  return grants.filter((grant) => ROLES.indexOf(grant.role) >= ROLES.indexOf(role)).map(({ scope }) => scope);
}

export function hasRole(actor: Pick<Actor, 'grants'>, role: Role, scope: Scope): boolean {
  return scopesOf(actor, role).some((granted) => contains(granted, scope));
}

/** A user can have two roles on one scope: one from their groups at the provider, and one from an administrator. */
export function highestOnEachScope(grants: readonly Grant[]): Grant[] {
  const lowestFirst = [...grants].sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));
  const roles = new Map(lowestFirst.map(({ role, scope }) => [scope, role]));
  return Array.from(roles, ([scope, role]) => ({ role, scope }));
}

export function hasAnyRole({ grants }: Pick<Actor, 'grants'>): boolean {
  return grants.length > 0;
}
