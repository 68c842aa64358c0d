import { type Command, Option } from 'commander';

/** These work on the databases themselves, so they need no console and no token. */
export function addDatabaseCommands(program: Command): void {
  const withExample = (command: Command, example: string): Command =>
    command.addHelpText('after', `\nExample:\n  perdure db ${example}`);
  const db = withExample(program.command('db').description('set up, upgrade and back up the databases'), 'status');
  const add = (usage: string, summary: string, example: string): Command =>
    withExample(db.command(usage).description(summary), example);
  const withScript = (command: Command): Command =>
    command
      .option('--print-sql', 'change nothing, and print the script for a database administrator')
      .option(
        '--user <name>',
        "the database user that the script grants rights to (default: the address's, or perdure)",
      )
      .addOption(new Option('--only <database>', 'one of the two').choices(['persistence', 'tracking']));

  withScript(
    add(
      'init',
      'create the databases if they are missing, and their schemas. It asks what it is not told',
      'init --url postgres://perdure@db/perdure',
    ),
  )
    .option('--url <address>', 'the persistence database (default: PERDURE_DATABASE_URL)')
    .option('--tracking-url <address>', 'the tracking database (default: PERDURE_TRACKING_URL, or the same)')
    .action(async (options) => (await import('./db-init.ts')).runInit(options));
  add('status', 'say whether this Perdure can use the databases, and how safe a commit is', 'status').action(async () =>
    (await import('./db-schema.ts')).runStatus(),
  );
  withScript(add('migrate', 'upgrade the schemas to this Perdure', 'migrate')).action(async (options) =>
    (await import('./db-schema.ts')).runMigrate(options),
  );

  add('backup <folder>', 'copy the embedded databases, also while they are in use', 'backup backups/monday').action(
    async (folder) => (await import('./db-backup.ts')).runBackup(folder),
  );
  add('restore <folder>', 'put a backup in the place of the embedded databases', 'restore backups/monday --stopped')
    .option('--stopped', 'stop every application, so that nothing runs again before you have looked')
    .action(async (folder, options) => (await import('./db-backup.ts')).runRestore(folder, options));
  add(
    'stop-applications',
    'stop every application, as after restoring an outside database',
    'stop-applications',
  ).action(async () => (await import('./db-backup.ts')).runStopApplications());
}
