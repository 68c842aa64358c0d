import { z } from 'zod';

export const SCOPE_KINDS = ['farm', 'server', 'site', 'app', 'service'] as const;

export type ScopeKind = (typeof SCOPE_KINDS)[number];

/** `farm`, `server:web-1`, `site:acme`, `app:acme/finance` or `service:acme/finance/ExpenseReport`. */
export type Scope = 'farm' | `${Exclude<ScopeKind, 'farm'>}:${string}`;

/** Where a service is hosted. */
export interface Place {
  readonly site: string;
  readonly application: string;
  readonly name: string;
}

const NAMES_IN_PATH: Readonly<Record<string, number>> = { server: 1, site: 1, app: 2, service: 3 };

export const scopeSchema: z.ZodType<Scope, string> = z.string().transform((typed, context) => {
  const [, word = '', path = ''] = /^\s*(\w+)\s*(?::\s*\/?(.*?)\/?)?\s*$/.exec(typed.slice(0, 300)) ?? [];
  const kind = word.toLowerCase().replace(/^application$/, 'app');
  const names = path.split('/');
  if (kind === 'farm' && path === '') return 'farm';
  if (names.length === NAMES_IN_PATH[kind] && names.every((name) => /^[\w.-]+$/.test(name))) {
    return `${kind}:${path}` as Scope;
  }
  context.addIssue('A scope is farm, server:NAME, site:SITE, app:SITE/APP or service:SITE/APP/SERVICE');
  return z.NEVER;
});

export function kindOf(scope: Scope): ScopeKind {
  return scope.split(':', 1)[0] as ScopeKind;
}

/** The names after the colon: none for the farm, up to three for a service. */
export function namesOf(scope: Scope): string[] {
  return scope === 'farm' ? [] : scope.slice(scope.indexOf(':') + 1).split('/');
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
  return lineageOf(inner).includes(outer);
}
