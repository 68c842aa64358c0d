import { describeIssue } from '../../workflow/values/fields.ts';
import type { Grant } from '../core/roles.ts';
import { grantScopeSchema, roleSchema } from './users.ts';

/** Only those with a public key. `none` would let an unsigned token pass. */
const ALGORITHMS = ['RS256', 'ES256', 'PS256', 'EdDSA', 'RS384', 'ES384', 'PS384', 'RS512', 'ES512', 'PS512'];

export interface Provider {
  readonly name: string;
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scopes: string;
  /** What it signs this client's ID tokens with, where its discovery document leaves a choice. */
  readonly algorithm: string | undefined;
  /** The claims that may name a new user, the most trusted first. */
  readonly nameClaims: readonly string[];
  readonly groupsClaim: string;
  readonly mappings: readonly GroupMapping[];
}

export interface GroupMapping extends Grant {
  readonly group: string;
}

/** The OpenID Connect provider, if the environment names one. Throws if its settings are incomplete or wrong. */
export function providerFrom(variables: Readonly<Record<string, string | undefined>>): Provider | undefined {
  const issuer = variables.PERDURE_OIDC_ISSUER?.replace(/\/$/, '');
  if (!issuer) return undefined;
  const required = (name: string): string => {
    const value = variables[name];
    if (!value) throw new Error(`PERDURE_OIDC_ISSUER is set, so ${name} must be too.`);
    return value;
  };
  const mappings = (variables.PERDURE_OIDC_GROUPS ?? '')
    .split(/[;\n]/)
    .filter((entry) => entry.trim() !== '')
    .map(readMapping);
  const { PERDURE_OIDC_ALGORITHM: algorithm, PERDURE_OIDC_NAME_CLAIM: nameClaim } = variables;
  if (algorithm && !ALGORITHMS.includes(algorithm))
    throw new Error(`PERDURE_OIDC_ALGORITHM: "${algorithm}" is not one of ${ALGORITHMS.join(', ')}.`);

  return {
    issuer,
    name: variables.PERDURE_OIDC_NAME || 'single sign-on',
    clientId: required('PERDURE_OIDC_CLIENT_ID'),
    clientSecret: required('PERDURE_OIDC_CLIENT_SECRET'),
    scopes: variables.PERDURE_OIDC_SCOPES || 'openid profile email',
    algorithm: algorithm || undefined,
    nameClaims: nameClaim ? [nameClaim] : ['preferred_username', 'upn', 'email'],
    groupsClaim: variables.PERDURE_OIDC_GROUPS_CLAIM || 'groups',
    mappings,
  };
}

/** What an ID token must be signed with. `offered` is the list in the provider's discovery document. */
export function signingAlgorithm({ algorithm }: Provider, offered: unknown): string {
  return algorithm ?? ALGORITHMS.find((known) => [offered].flat().includes(known)) ?? 'RS256';
}

/** `group=role` or `group=role@scope`. A group's own name may hold `=`, as a directory's do. */
function readMapping(entry: string): GroupMapping {
  const [, group = '', typedRole, typedScope] = /^(.+)=([^=@]+)(?:@([^=]+))?$/.exec(entry.trim()) ?? [];
  const [role, scope] = [roleSchema.safeParse(typedRole), grantScopeSchema.safeParse(typedScope)];
  const error = role.error ?? scope.error;
  if (role.success && scope.success) return { group: group.trim(), role: role.data, scope: scope.data };
  throw new Error(
    `PERDURE_OIDC_GROUPS: "${entry.trim()}" is not like finance-team=operator@app:acme/finance. ${error ? describeIssue(error) : ''}`,
  );
}
