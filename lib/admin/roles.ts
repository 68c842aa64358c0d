import { contains, type Scope } from '../settings/scope.ts';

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
}

/** The scopes on which the actor has at least this role. */
export function scopesOf({ grants }: Actor, role: Role): Scope[] {
  return grants.filter((grant) => ROLES.indexOf(grant.role) >= ROLES.indexOf(role)).map(({ scope }) => scope);
}

export function hasRole(actor: Actor, role: Role, scope: Scope): boolean {
  return scopesOf(actor, role).some((granted) => contains(granted, scope));
}
