import type { Command } from 'commander';
import { notedConsole } from '../console-address.ts';
import { readEnvironment } from '../environment.ts';
import { api, segment } from './api.ts';
import {
  confirm,
  destructive,
  type Flags,
  filterFlags,
  group,
  show,
  streamOut,
  subcommand,
  table,
} from './terminal.ts';

export function addAccessCommands(program: Command): void {
  addUserCommands(
    group(program, 'users', 'manage the people who sign in', 'users add NAME --role operator --scope app:acme/finance'),
  );

  const tokens = group(
    program,
    'tokens',
    'manage tokens for the admin API',
    'tokens create --name deploy --role administrator',
  );
  withRole(
    subcommand(
      tokens,
      'create',
      'print a new token. It works on the database itself, or else through PERDURE_URL with PERDURE_TOKEN',
      'tokens create --name dashboards --role observer --scope site:acme --expires-in "90 days"',
    ),
  )
    .requiredOption('--name <name>')
    .option('--expires-in <duration>')
    .action(async ({ json, ...input }: Flags) => {
      const { PERDURE_URL, PERDURE_TOKEN, PERDURE_DATABASE_URL } = readEnvironment();
      const local =
        PERDURE_URL && PERDURE_TOKEN && !PERDURE_DATABASE_URL ? undefined : await import('../on-database.ts');
      const created = await (local
        ? local.onDatabase((session) => local.createToken(session, input as never))
        : api<'createToken'>('POST /tokens', input));
      show(created, { json }, () => created.token);
    });
  subcommand(tokens, 'list', 'list the tokens', 'tokens list').action(async (flags: Flags) => {
    const list = await api<'listTokens'>('GET /tokens');
    show(list, flags, () => table(list.items, ['id', 'name', 'role', 'scope', 'expiresAt']));
  });
  addRevoke(tokens, 'token');

  const keys = group(
    program,
    'keys',
    "manage the keys that services' callers use",
    'keys create --name portal --app acme/finance',
  );
  subcommand(keys, 'create', 'print a new key', 'keys create --name portal --app acme/finance --operations Submit')
    .requiredOption('--name <name>', 'what steps see as the caller')
    .requiredOption('--app <site/application>')
    .option('--operations <names>', 'allow only these, with commas between')
    .action(async ({ json, app, ...input }: Flags) => {
      const created = await api<'createKey'>('POST /keys', {
        ...input,
        scope: `app:${String(app).replace(/^app:/, '')}`,
      });
      show(created, { json }, () => created.key);
    });
  subcommand(keys, 'list', 'list the keys', 'keys list').action(async (flags: Flags) => {
    const list = await api<'listKeys'>('GET /keys');
    show(list, flags, () => table(list.items, ['id', 'name', 'scope', 'operations']));
  });
  addRevoke(keys, 'key');

  const audit = group(program, 'audit', 'search and export the audit log', 'audit list --action settings');
  const fields = { scope: 0, text: 0, actor: 0, action: 0, target: 0, from: 0, to: 0 };
  filterFlags(
    subcommand(audit, 'list', 'list entries, newest first', 'audit list --action instance --from 2027-01-01', true),
    { ...fields, limit: 0, cursor: 0 },
  ).action(async ({ json, ...input }: Flags) => {
    const list = await api<'listAudit'>('GET /audit', input);
    show(list, { json }, () => table(list.items, ['at', 'actor', 'action', 'scope', 'target', 'reason']));
  });
  filterFlags(
    subcommand(
      audit,
      'export',
      'write every matching entry as CSV, or with --json as JSON Lines',
      'audit export > audit.csv',
    ),
    fields,
  ).action(({ json, ...filter }: Flags) =>
    streamOut('GET /audit/export', { ...filter, format: json ? 'jsonl' : 'csv' }),
  );
}

function addUserCommands(users: Command): void {
  const userAt = (name: string): string => `/users/${segment(name)}`;

  subcommand(users, 'list', 'list the users', 'users list').action(async (flags: Flags) => {
    const list = await api<'listUsers'>('GET /users');
    const rows = list.items.map((user) => ({
      ...user,
      roles: user.grants.map(({ role, scope }) => `${role} on ${scope}`),
    }));
    show(list, flags, () => table(rows, ['name', 'signsInWith', 'disabled', 'roles']));
  });
  withRole(
    subcommand(
      users,
      'add <name>',
      'add a user, and print the link that sets their password',
      'users add night-shift --role operator --scope site:acme',
    ),
  ).action(async (name: string, { json, ...input }: Flags) =>
    showLink((await api<'createUser'>('POST /users', { ...input, name })).link, { json }),
  );
  withRole(
    subcommand(
      users,
      'grant <name>',
      'give a user a role on a scope',
      'users grant night-shift --role observer --scope farm',
    ),
  ).action(async (name: string, { json, ...input }: Flags) =>
    show(await api(`PUT ${userAt(name)}/role`, input), { json }, () => 'Granted.'),
  );
  subcommand(users, 'revoke <name>', "take away a user's role on a scope", 'users revoke night-shift --scope farm')
    .option('--scope <scope>')
    .action(async (name: string, flags: Flags) =>
      show(await api(`PUT ${userAt(name)}/role`, { scope: flags.scope, role: null }), flags, () => 'Revoked.'),
    );
  for (const [verb, disabled] of [
    ['disable', true],
    ['enable', false],
  ] as const) {
    subcommand(
      users,
      `${verb} <name>`,
      disabled ? "end a user's access at once" : 'let a user sign in again',
      `users ${verb} night-shift`,
    )
      .option('--reason <text>')
      .action(async (name: string, flags: Flags) =>
        show(await api(`PATCH ${userAt(name)}`, { disabled, reason: flags.reason }), flags, () => 'Done.'),
      );
  }
  subcommand(users, 'reset <name>', 'print a link that sets a new password', 'users reset night-shift').action(
    async (name: string, flags: Flags) =>
      showLink((await api<'resetPassword'>(`POST ${userAt(name)}/reset`)).link, flags),
  );
  destructive(subcommand(users, 'delete <name>', 'delete a user', 'users delete night-shift --yes')).action(
    async (name: string, flags: Flags) => {
      if (await confirm(`delete the user ${name}`, flags))
        show(await api(`DELETE ${userAt(name)}`, { reason: flags.reason }), flags, () => 'Deleted.');
    },
  );
  subcommand(
    users,
    'recover <name>',
    'the way back in: on the database itself, make this user an administrator, and print a password link',
    'users recover admin',
  ).action(async (name: string, flags: Flags) => {
    const { onDatabase, recoverUser } = await import('../on-database.ts');
    showLink(await onDatabase((session) => recoverUser(session, name)), flags);
  });
}

function withRole(command: Command): Command {
  return command
    .requiredOption('--role <role>', 'observer, operator or administrator')
    .option('--scope <scope>', 'farm unless given');
}

function addRevoke(parent: Command, what: 'token' | 'key'): void {
  destructive(subcommand(parent, 'revoke <id>', `revoke a ${what}`, `${what}s revoke ID --yes`)).action(
    async (id: string, flags: Flags) => {
      if (await confirm(`revoke the ${what}`, flags))
        show(await api(`DELETE /${what}s/${segment(id)}`, { reason: flags.reason }), flags, () => 'Revoked.');
    },
  );
}

function showLink(path: string, flags: Flags): void {
  const { PERDURE_CONSOLE_URL, PERDURE_URL, PERDURE_HOME, PERDURE_CONSOLE_PORT } = readEnvironment();
  const base =
    PERDURE_CONSOLE_URL ?? PERDURE_URL ?? notedConsole(PERDURE_HOME) ?? `http://127.0.0.1:${PERDURE_CONSOLE_PORT}`;
  const link = base.replace(/\/$/, '') + path;
  show({ link }, flags, () => link);
}
