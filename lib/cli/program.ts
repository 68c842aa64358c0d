import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addCommand } from './command.ts';
import { addDatabaseCommands } from './db/index.ts';
import { addEncryptionCommands } from './encryption/index.ts';

const LONG_RUNNING = ['start', 'dev', 'host', 'console'];

/** Each command loads its own code, so that a host carries nothing of the console. */
export async function createProgram(command: string | undefined): Promise<Command> {
  const program = new Command('perdure')
    .description('Hosts long-running workflow services, and operates them.')
    .version(manifest.version, '--version', "print Perdure's version")
    // After a command's name, `--version` is that command's own flag: a filter on a service's version.
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage.');
  const config = ['--config <file>', "the services' config", 'perdure.config.ts'] as const;

  program.commandsGroup('Running:');
  addCommand(
    program,
    'start',
    'run an embedded PostgreSQL, a host and the console',
    'start --config services/perdure.config.ts',
  )
    .option(...config)
    .option('--demo', "also run the config's demo, which sends real calls")
    .action(async (options) => (await import('./start.ts')).runStart(options));
  addCommand(program, 'dev', 'like start, but it reloads services when you save, and needs no caller keys', 'dev')
    .option(...config)
    .action(async (options) => (await import('./dev.ts')).runDev(options));
  addCommand(program, 'init', 'write a small project here: a service, its test and its config', 'init').action(
    async () => (await import('./init.ts')).runInit(),
  );
  addCommand(
    program,
    'host',
    'run a host, on the database in PERDURE_DATABASE_URL',
    'host --config services/perdure.config.ts',
  )
    .option(...config)
    .action(async (options) => (await import('./host.ts')).runHost(options));
  addCommand(
    program,
    'console',
    'run the console and the admin API, on the database in PERDURE_DATABASE_URL',
    'console',
  ).action(async () => (await import('./console.ts')).runConsole());
  addCommand(
    program,
    'check',
    'see whether a host would start: its definitions, and the instances that they must fit',
    'check',
  )
    .option(...config)
    .action(async (options) => (await import('./check.ts')).runCheck(options));

  addDatabaseCommands(program);
  addEncryptionCommands(program);
  if (!LONG_RUNNING.includes(command ?? '')) (await import('./operating/index.ts')).addOperatingCommands(program);
  return program;
}
