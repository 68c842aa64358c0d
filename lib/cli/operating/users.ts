import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { consoleAddress } from '../console-address.ts';
import { readEnvironment } from '../environment.ts';
import { api, segment } from './api.ts';
import { confirm, type Flags, REASON, SCOPE, subcommand, withConfirmation, withRole } from './flags.ts';
import { show, table } from './output.ts';

export function addUserCommands(program: Command): void {
  const users = addCommand(
    program,
    'users',
    'manage the people who sign in',
    'users add NAME --role operator --scope app:acme/finance',
  );
  const userAt = (name: string): string => `/users/${segment(name)}`;

  subcommand(users, 'list', 'list the users', 'users list').action(async (flags: Flags) => {
    const list = await api<'listUsers'>('GET /users');
    const rows = list.items.map((user) => ({
      ...user,
      roles: user.grants.map(
        ({ role, scope, fromGroups }) => `${role} on ${scope}${fromGroups ? ' (from groups)' : ''}`,
      ),
    }));
    show(list, flags, () => table(rows, ['name', 'signsInWith', 'disabled', 'roles', 'groups']));
  });
  subcommand(
    users,
    'add <name>',
    'add a user, and print the link that sets their password',
    'users add night-shift --role operator --scope site:acme',
  )
    .option('--role <role>', 'observer, operator or administrator. Without one, they see only their tasks')
    .option(...SCOPE)
    .option('--groups <names>', 'with commas between')
    .option(...REASON)
    .action(async (name: string, { json, ...input }: Flags) =>
      showLink((await api<'createUser'>('POST /users', { ...input, name })).link, { json }),
    );
  subcommand(
    users,
    'groups <name> <groups>',
    'set a user\'s groups, with commas between. "" removes all',
    'users groups team-lead finance,hr',
  )
    .option(...REASON)
    .action(async (name: string, groups: string, flags: Flags) =>
      show(await api(`PUT ${userAt(name)}/groups`, { groups, reason: flags.reason }), flags, () => 'Done.'),
    );
  withRole(
    subcommand(
      users,
      'grant <name>',
      'give a user a role on a scope. With single sign-on, they must have signed in once',
      'users grant night-shift --role observer --scope farm',
    ),
  ).action(async (name: string, { json, ...input }: Flags) =>
    show(await api(`PUT ${userAt(name)}/role`, input), { json }, () => 'Granted.'),
  );
  subcommand(users, 'revoke <name>', "take away a user's role on a scope", 'users revoke night-shift --scope farm')
    .option(...SCOPE)
    .option(...REASON)
    .action(async (name: string, flags: Flags) =>
      show(
        await api(`PUT ${userAt(name)}/role`, { scope: flags.scope, role: null, reason: flags.reason }),
        flags,
        () => 'Revoked.',
      ),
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
      .option(...REASON)
      .action(async (name: string, flags: Flags) =>
        show(await api(`PATCH ${userAt(name)}`, { disabled, reason: flags.reason }), flags, () => 'Done.'),
      );
  }
  subcommand(users, 'reset <name>', 'print a link that sets a new password', 'users reset night-shift')
    .option(...REASON)
    .action(async (name: string, flags: Flags) =>
      showLink((await api<'resetPassword'>(`POST ${userAt(name)}/reset`, { reason: flags.reason })).link, flags),
    );
  withConfirmation(subcommand(users, 'delete <name>', 'delete a user', 'users delete night-shift --yes')).action(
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

function showLink(path: string, flags: Flags): void {
  const environment = readEnvironment();
  const link = (environment.PERDURE_CONSOLE_URL ?? consoleAddress(environment)) + path;
  show({ link }, flags, () => link);
}
