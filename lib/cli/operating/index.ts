import type { Command } from 'commander';
import { addAccessCommands } from './access.ts';
import { addInstanceCommands } from './instances.ts';
import { addServiceCommands } from './services.ts';
import { addSettingsCommands } from './settings.ts';
import { addTrackingCommands } from './tracking.ts';

/** The commands that are clients of the admin API. */
export function addOperatingCommands(program: Command): void {
  program.commandsGroup('Operating:');
  addServiceCommands(program);
  addInstanceCommands(program);
  addSettingsCommands(program);
  addTrackingCommands(program);
  program.commandsGroup('Access:');
  addAccessCommands(program);
}
