import type { Command } from 'commander';
import { scopeSchema } from '../../settings/scope-schema.ts';
import type { SettingChange } from '../../settings/slots.ts';
import type { WebConfig } from '../../settings/web-config.ts';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { confirm, type Flags, REASON, subcommand, withConfirmation } from './flags.ts';
import { jsonOf, pairsOf, readInput, textOf } from './input.ts';
import { show, table } from './output.ts';

type ScopedFlags = Flags & { scope: string };

export function addSettingsCommands(program: Command): void {
  const settings = addCommand(
    program,
    'settings',
    'read and change settings, and keep them in a file',
    'settings get --scope site:acme',
  );
  const scoped = (usage: string, summary: string, example: string): Command =>
    subcommand(settings, usage, summary, example).option(
      '--scope <scope>',
      'such as site:acme or app:acme/finance',
      'farm',
    );

  scoped('get', "show a scope's settings, and where each comes from", 'settings get --scope app:acme/finance').action(
    async (flags: ScopedFlags) => {
      const views = await api<'getSettings'>('GET /settings', { scope: flags.scope });
      show(views, flags, () =>
        table(
          Object.entries(views).map(([name, view]) => ({ name, ...view })),
          ['name', 'value', 'from', 'until'],
        ),
      );
    },
  );

  scoped(
    'set <name=value...>',
    'set values',
    'settings set monitoring=troubleshooting --for "30 min" --scope site:acme',
  )
    .option('--for <duration>', 'revert after this long')
    .option(...REASON)
    .option('--dry-run', 'only say what would change')
    .action((pairs: string[], flags: ScopedFlags) =>
      change(Object.fromEntries(pairsOf(pairs)), { ...flags, yes: true }),
    );

  scoped('unset <names...>', 'inherit again', 'settings unset monitoring --scope site:acme')
    .option('--for <duration>', 'revert after this long')
    .option(...REASON)
    .option('--dry-run', 'only say what would change')
    .action((names: string[], flags: ScopedFlags) =>
      change(Object.fromEntries(names.map((name) => [name, null])), { ...flags, yes: true }),
    );

  scoped('export', 'print all that is set at and under a scope', 'settings export > settings.json').action(
    async ({ scope }: ScopedFlags) =>
      console.log(JSON.stringify(await api('GET /settings/export', { scope }), null, 2)),
  );

  withConfirmation(
    scoped(
      'import <file>',
      'make the settings equal an export, all or nothing, or set what a Web.config has',
      'settings import settings.json --dry-run',
    ),
  ).action(importFile);
}

async function change(values: object, flags: ScopedFlags, leftOut?: WebConfig['leftOut']): Promise<void> {
  const { scope, reason, for: length } = flags;
  const { changes } = await api<'previewSettings'>('POST /settings/preview', { scope, values, for: length });
  await applyChanges({ changes, leftOut }, flags, () =>
    api(`PATCH /settings?scope=${segment(scope)}`, { ...values, reason, for: length }),
  );
}

async function importFile(file: string, flags: ScopedFlags): Promise<void> {
  const bytes = await readInput(file);
  if (/\.(config|xml)$/i.test(file) || /^\s*</.test(textOf(bytes))) {
    const { readWebConfig } = await import('../../settings/web-config.ts');
    const { values, leftOut } = readWebConfig(bytes, scopeSchema.safeParse(flags.scope).data);
    return change(values, flags, leftOut);
  }

  const input = { scope: flags.scope, reason: flags.reason, settings: jsonOf(textOf(bytes), file) };
  const { changes, digest } = await api<'importSettings'>('POST /settings/import', { ...input, dryRun: true });
  await applyChanges({ changes }, flags, () => api('POST /settings/import', { ...input, confirmed: digest }));
}

/** Shows the difference, and then applies it if that is wanted. */
async function applyChanges(
  { changes, leftOut }: { changes: readonly SettingChange[]; leftOut?: WebConfig['leftOut'] },
  flags: Flags,
  apply: () => Promise<unknown>,
): Promise<void> {
  const rows = changes.map((row) => ({
    ...row,
    before: describeSide(row.was, row.before, row.beforeUntil),
    after: describeSide(row.becomes, row.after, row.afterUntil),
  }));
  show({ changes, leftOut }, flags, () =>
    [
      changes.length > 0 ? table(rows, ['scope', 'name', 'before', 'after', 'affects']) : 'Nothing differs.',
      ...new Set(changes.flatMap(({ warnings }) => warnings)),
      ...(leftOut ?? []).map(({ what, why }) => `Left out ${what}: ${why}`),
    ].join('\n'),
  );
  if (flags.dryRun || changes.length === 0) return;
  if (await confirm(`change ${changes.length} settings`, flags)) await apply();
}

function describeSide(value: unknown, own: unknown, until: string | undefined): string {
  return `${value}${own === null ? ' (inherited)' : ''}${until ? ` until ${until}` : ''}`;
}
