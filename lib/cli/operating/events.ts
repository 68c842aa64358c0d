import type { Command } from 'commander';
import { eventFilterSchema } from '../../admin/monitoring/events.ts';
import { addCommand } from '../command.ts';
import { api } from './api.ts';
import { addExport } from './export.ts';
import { type Flags, filterFlags, subcommand, withPaging } from './flags.ts';
import { show, table } from './output.ts';

export function addEventCommands(program: Command): void {
  const events = addCommand(program, 'events', 'list and export tracked events', 'events list --severity error');
  filterFlags(
    withPaging(
      subcommand(events, 'list', 'list events, newest first', 'events list --instance ID --order oldest', true),
    ),
    eventFilterSchema,
  )
    .option('--order <order>', 'newest or oldest')
    .action(async ({ json, ...input }: Flags) => {
      const list = await api<'listEvents'>('GET /events', input);
      const rows = list.items.map((event) => ({
        ...event,
        detail: event.detail && { ...event.detail, stack: undefined },
      }));
      show(list, { json }, () => table(rows, ['at', 'type', 'service', 'instanceId', 'name', 'detail']));
    });
  addExport(events, 'event', eventFilterSchema, '--from 2027-01-01 > events.csv');
}
