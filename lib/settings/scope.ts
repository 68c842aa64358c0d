export const SCOPE_KINDS = ['farm', 'server', 'site', 'app', 'service'] as const;

export type ScopeKind = (typeof SCOPE_KINDS)[number];

/** `farm`, `server:web-1`, `site:acme`, `app:acme/finance` or `service:acme/finance/ExpenseReport`. */
export type Scope = 'farm' | `${Exclude<ScopeKind, 'farm'>}:${string}`;

export const SERVER_NAME = /^[\w.-]{1,100}$/;
export const SERVER_NAME_RULE = 'A name holds only letters, digits, and . - _';

/** Where a service is hosted. */
export interface Place {
  readonly site: string;
  readonly application: string;
  readonly name: string;
}

export function kindOf(scope: Scope): ScopeKind {
  return scope.split(':', 1)[0] as ScopeKind;
}

/** What follows the colon, such as `acme/finance`. */
export function pathOf(scope: Scope): string {
  return scope.slice(scope.indexOf(':') + 1);
}

/** The names after the colon: none for the farm, up to three for a service. */
export function namesOf(scope: Scope): string[] {
  return scope === 'farm' ? [] : pathOf(scope).split('/');
}

export function serverOf(scope: Scope): string | undefined {
  return kindOf(scope) === 'server' ? namesOf(scope)[0] : undefined;
}

export function scopeOf({ site, application, name }: Place): Scope {
  return `service:${site}/${application}/${name}`;
}

export function applicationOf({ site, application }: Omit<Place, 'name'>): Scope {
  return `app:${site}/${application}`;
}

/** The scopes that a value is inherited through, from the farm down to this one, as seen on `server` if given. */
export function lineageOf(scope: Scope, server: string | undefined = serverOf(scope)): Scope[] {
  const names = kindOf(scope) === 'server' ? [] : namesOf(scope);
  return [
    'farm',
    ...(server === undefined ? [] : [`server:${server}` as const]),
    ...(['site', 'app', 'service'] as const)
      .slice(0, names.length)
      .map((kind, depth): Scope => `${kind}:${names.slice(0, depth + 1).join('/')}`),
  ];
}

export function contains(outer: Scope, inner: Scope): boolean {
  if (outer === 'farm' || outer === inner) return true;
  return !outer.startsWith('server:') && pathOf(inner).startsWith(`${pathOf(outer)}/`);
}

/** The narrowest scope that contains them all. */
export function commonScope(scopes: readonly Scope[]): Scope | undefined {
  return scopes[0] && lineageOf(scopes[0]).findLast((outer) => scopes.every((scope) => contains(outer, scope)));
}
