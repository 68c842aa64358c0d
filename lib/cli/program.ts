import { Command } from 'commander';

/** Each command loads its own code, so that a host carries nothing of the console. */
export function createProgram(): Command {
  const program = new Command('perdure')
    .description('Hosts long-running workflow services, and operates them.')
    .showHelpAfterError('Add --help for usage.');
  const withConfig = (name: string): Command =>
    program.command(name).option('--config <file>', "the services' config", 'perdure.config.ts');

  program.commandsGroup('Running:');
  withConfig('start')
    .description('run an embedded PostgreSQL, a host and the console')
    .option('--demo', "also run the config's demo, which sends real calls")
    .action(async (options) => (await import('./start.ts')).runStart(options));
  withConfig('host')
    .description('run a host')
    .action(async (options) => (await import('./host.ts')).runHost(options));
  program
    .command('console')
    .description('run the console and the admin API')
    .action(async () => (await import('./console.ts')).runConsole());
  withConfig('check')
    .description('see whether a host would start: its definitions, and the instances that they must fit')
    .action(async (options) => (await import('./check.ts')).runCheck(options));

  program
    .command('tokens')
    .command('create')
    .requiredOption('--name <name>')
    .requiredOption('--role <role>')
    .option('--scope <scope>')
    .action(async (options) => {
      const { onDatabase, createToken } = await import('./on-database.ts');
      console.log((await onDatabase((session) => createToken(session, options))).token);
    });
  return program;
}
