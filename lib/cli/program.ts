import { Command } from 'commander';
import { addDatabaseCommands } from './db.ts';

const LONG_RUNNING = ['start', 'dev', 'host', 'console'];

/** Each command loads its own code, so that a host carries nothing of the console. */
export async function createProgram(command: string | undefined): Promise<Command> {
  const program = new Command('perdure')
    .description('Hosts long-running workflow services, and operates them.')
    .showHelpAfterError('Add --help for usage.');
  const add = (name: string, summary: string, example: string): Command =>
    program.command(name).description(summary).addHelpText('after', `\nExample:\n  ${example}`);
  const config = ['--config <file>', "the services' config", 'perdure.config.ts'] as const;

  program.commandsGroup('Running:');
  add(
    'start',
    'run an embedded PostgreSQL, a host and the console',
    'perdure start --config services/perdure.config.ts',
  )
    .option(...config)
    .option('--demo', "also run the config's demo, which sends real calls")
    .action(async (options) => (await import('./start.ts')).runStart(options));
  add('dev', 'like start, but it reloads services when you save, and needs no caller keys', 'perdure dev')
    .option(...config)
    .action(async (options) => (await import('./dev.ts')).runDev(options));
  add('init', 'write a small project here: a service, its test and its config', 'perdure init').action(async () =>
    (await import('./init.ts')).runInit(),
  );
  add('host', 'run a host', 'PERDURE_DATABASE_URL=postgres://perdure@db/perdure perdure host')
    .option(...config)
    .action(async (options) => (await import('./host.ts')).runHost(options));
  add(
    'console',
    'run the console and the admin API',
    'PERDURE_DATABASE_URL=postgres://perdure@db/perdure perdure console',
  ).action(async () => (await import('./console.ts')).runConsole());
  add(
    'check',
    'see whether a host would start: its definitions, and the instances that they must fit',
    'PERDURE_DATABASE_URL=postgres://perdure@db/perdure perdure check',
  )
    .option(...config)
    .action(async (options) => (await import('./check.ts')).runCheck(options));

  addDatabaseCommands(program);
  if (!LONG_RUNNING.includes(command ?? '')) (await import('./operating/index.ts')).addOperatingCommands(program);
  return program;
}
