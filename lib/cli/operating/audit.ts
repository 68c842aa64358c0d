import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api } from './api.ts';
import { addExport } from './export.ts';
import { type Flags, filterFlags, subcommand, withPaging } from './flags.ts';
import { show, table } from './output.ts';

export function addAuditCommands(program: Command): void {
  const audit = addCommand(program, 'audit', 'search and export the audit log', 'audit list --action settings');
  const fields = ['scope', 'text', 'actor', 'action', 'target', 'from', 'to'];
  filterFlags(
    withPaging(
      subcommand(audit, 'list', 'list entries, newest first', 'audit list --action instance --from 2027-01-01', true),
    ),
    fields,
  ).action(async ({ json, ...input }: Flags) => {
    const list = await api<'listAudit'>('GET /audit', input);
    show(list, { json }, () => table(list.items, ['at', 'actor', 'action', 'scope', 'target', 'reason']));
  });
  addExport(audit, 'entry', fields, '> audit.csv');
}
