import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import type { z } from 'zod';
import { request } from './api.ts';
import { type Flags, filterFlags, subcommand } from './flags.ts';

/** Adds `export` to a group of commands that is named as its route is. */
export function addExport(group: Command, what: string, schema: z.ZodObject, example: string): void {
  const summary = `write every matching ${what} as CSV, or with --json as JSON Lines`;
  filterFlags(subcommand(group, 'export', summary, `${group.name()} export ${example}`), schema).action(
    async ({ json, ...filter }: Flags) => {
      const { body } = await request(`GET /${group.name()}/export`, { ...filter, format: json ? 'jsonl' : 'csv' });
      if (body) await pipeline(body, process.stdout, { end: false });
    },
  );
}
