import { z } from 'zod';
import type { Scope } from './scope.ts';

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

export const scopeOrFarmSchema: z.ZodDefault<z.ZodType<Scope, string>> = scopeSchema
  .default('farm')
  .describe('such as site:acme or app:acme/finance. The farm unless given');
