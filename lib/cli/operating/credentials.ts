import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { readEnvironment } from '../environment.ts';
import { api, segment } from './api.ts';
import { confirm, type Flags, REASON, subcommand, withConfirmation, withRole } from './flags.ts';
import { show, table } from './output.ts';

export function addTokenCommands(program: Command): void {
  const tokens = addCommand(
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
    .requiredOption('--name <name>', 'what the audit log calls it')
    .option('--expires-in <duration>', 'such as "90 days"')
    .action(async ({ json, ...input }: Flags) => {
      const { PERDURE_URL, PERDURE_TOKEN, PERDURE_DATABASE_URL } = readEnvironment();
      const local =
        PERDURE_URL && PERDURE_TOKEN && !PERDURE_DATABASE_URL ? undefined : await import('../on-database.ts');
      const created = await (local
        ? local.onDatabase((session) => local.createToken(session, input as never))
        : api<'createToken'>('POST /tokens', input));
      if (created.name !== String(input.name).trim())
        console.error(`That name has been used, so this token is ${created.name}.`);
      if (created.signInDueAt)
        console.error(
          `Its maker, ${created.owner}, uses single sign-on. It stops at ${created.signInDueAt}, unless they sign in again.`,
        );
      show(created, { json }, () => created.token);
    });
  subcommand(tokens, 'list', 'list the tokens', 'tokens list').action(async (flags: Flags) => {
    const list = await api<'listTokens'>('GET /tokens');
    const rows = table(list.items, [
      'id',
      'name',
      'role',
      'scope',
      'createdBy',
      'isBlocked',
      'signInDueAt',
      'expiresAt',
    ]);
    show(list, flags, () => rows);
  });
  addRevoke(tokens, 'token');
}

export function addKeyCommands(program: Command): void {
  const keys = addCommand(
    program,
    'keys',
    "manage the keys that services' callers use",
    'keys create --name portal --app acme/finance',
  );
  subcommand(keys, 'create', 'print a new key', 'keys create --name portal --app acme/finance --operations Submit')
    .requiredOption('--name <name>', 'what steps see as the caller')
    .requiredOption('--app <site/application>', 'the application that it may call')
    .option('--operations <names>', 'allow only these, with commas between')
    .option(...REASON)
    .action(async ({ json, app, ...input }: Flags) => {
      const created = await api<'createKey'>('POST /keys', {
        ...input,
        scope: `app:${String(app).replace(/^app:/, '')}`,
      });
      show(created, { json }, () => created.key);
    });
  subcommand(keys, 'list', 'list the keys', 'keys list').action(async (flags: Flags) => {
    const list = await api<'listKeys'>('GET /keys');
    show(list, flags, () => table(list.items, ['id', 'name', 'scope', 'operations', 'createdBy']));
  });
  addRevoke(keys, 'key');
}

function addRevoke(parent: Command, what: 'token' | 'key'): void {
  withConfirmation(subcommand(parent, 'revoke <id>', `revoke a ${what}`, `${what}s revoke ID --yes`)).action(
    async (id: string, flags: Flags) => {
      if (await confirm(`revoke the ${what}`, flags))
        show(await api(`DELETE /${what}s/${segment(id)}`, { reason: flags.reason }), flags, () => 'Revoked.');
    },
  );
}
