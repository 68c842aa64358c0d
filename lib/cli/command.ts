import type { Command, CommandOptions } from 'commander';

/** Every command has an example in its `--help`. */
export function addCommand(
  parent: Command,
  usage: string,
  summary: string,
  example: string,
  options?: CommandOptions,
): Command {
  return parent.command(usage, options).description(summary).addHelpText('after', `\nExample:\n  perdure ${example}`);
}
