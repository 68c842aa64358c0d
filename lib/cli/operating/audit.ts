import type { Command } from 'commander';
import { auditFilterSchema } from '../../admin/access/audit.ts';
import { addCommand } from '../command.ts';
import { api } from './api.ts';
import { addExport } from './export.ts';
import { type Flags, filterFlags, subcommand, withPaging } from './flags.ts';
import { show, table } from './output.ts';

export function addAuditCommands(program: Command): void {
  const audit = addCommand(program, 'audit', 'search and export the audit log', 'audit list --action settings');
  filterFlags(
    withPaging(
      subcommand(audit, 'list', 'list entries, newest first', 'audit list --action instance --from 2027-01-01', true),
    ),
    auditFilterSchema,
  ).action(async ({ json, ...input }: Flags) => {
    const list = await api<'listAudit'>('GET /audit', input);
    show(list, { json }, () => table(list.items, ['at', 'actor', 'action', 'scope', 'target', 'reason']));
  });
  addExport(audit, 'entry', auditFilterSchema, '> audit.csv');
}
