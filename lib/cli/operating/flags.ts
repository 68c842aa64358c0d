import { type Command, InvalidArgumentError, Option } from 'commander';
import type { z } from 'zod';
import { scopeOrFarmSchema } from '../../settings/scope-schema.ts';
import { addCommand } from '../command.ts';
import { ask } from '../question.ts';

/** What commander makes of the flags. The API checks the values. */
export type Flags = Readonly<Record<string, unknown>> & { json?: boolean; yes?: boolean; dryRun?: boolean };

export const REASON = ['--reason <text>', 'why, for the audit log'] as const;
export const SCOPE = ['--scope <scope>', scopeOrFarmSchema.description] as const;

/** A command that takes `--json`. */
export function subcommand(
  parent: Command,
  usage: string,
  summary: string,
  example: string,
  isDefault = false,
): Command {
  return addCommand(parent, usage, summary, example, { isDefault }).option('--json', 'print JSON, for scripts');
}

/** Adds the flags that `confirm` reads, and a reason. */
export function withConfirmation(command: Command): Command {
  return command
    .option(...REASON)
    .option('--dry-run', 'only say what would happen')
    .option('-y, --yes', 'do not ask first');
}

/** A flag for each field of a filter, so that the command line takes whatever the API does. */
export function filterFlags(command: Command, filter: z.ZodObject): Command {
  for (const [field, { description }] of Object.entries(filter.shape)) {
    const name = field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    command.addOption(new Option(`--${name} <value>`, description).helpGroup('Filter:').argParser(readFilterValue));
  }
  return command;
}

/** A repeated flag keeps all its values. The API takes them, or says that the field has only one. */
function readFilterValue(value: string, earlier?: string | string[]): string | string[] {
  // The API would pass over it. So with an unset variable, an export that is piped into a command would name every instance.
  if (value === '') throw new InvalidArgumentError('A filter cannot be empty. To match all, leave the flag out.');
  return earlier === undefined ? value : [earlier, value].flat();
}

export function withPaging(command: Command): Command {
  return command
    .option('--limit <count>', 'how many on a page, up to 1,000')
    .option('--cursor <cursor>', 'go on after an earlier page');
}

/** Resolves to whether to go ahead. Where nobody can be asked, it takes `--yes`. */
export async function confirm(what: string, { yes, dryRun, json }: Flags): Promise<boolean> {
  if (dryRun) {
    console.log(json ? JSON.stringify({ dryRun: what }) : `Dry run: this would ${what}.`);
    return false;
  }
  if (yes) return true;
  if (!process.stdin.isTTY) throw new Error(`This would ${what}. Add --yes to go ahead.`);

  if (await ask(`This will ${what}. Go ahead?`)) return true;
  throw new Error('Nothing was done.');
}

export function withRole(command: Command): Command {
  return command
    .requiredOption('--role <role>', 'observer, operator or administrator')
    .option(...SCOPE)
    .option(...REASON);
}
