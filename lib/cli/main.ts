#!/usr/bin/env node
import { Command } from 'commander';

const program = new Command('perdure');
program
  .command('host')
  .option('--config <file>', '', 'perdure.config.ts')
  .action(async (o) => (await import('./host.ts')).runHost(o));
await program.parseAsync().catch((e: Error) => {
  console.error(e.message);
  process.exit(1);
});
process.exit();
