import type { Command } from 'commander';
import { addAlertCommands } from './alerts.ts';
import { addAppCommands } from './apps.ts';
import { addAuditCommands } from './audit.ts';
import { addBulkCommands } from './bulk.ts';
import { addKeyCommands, addTokenCommands } from './credentials.ts';
import { addEventCommands } from './events.ts';
import { addInstanceCommands } from './instances.ts';
import { addLimitCommands } from './limits.ts';
import { addRouteCommand } from './route.ts';
import { addScheduleCommands } from './schedules.ts';
import { addServerCommands } from './servers.ts';
import { addServiceCommands } from './services.ts';
import { addSettingsCommands } from './settings.ts';
import { addStatusCommand } from './status.ts';
import { addTaskCommands } from './tasks.ts';
import { addTrackingCommands } from './tracking.ts';
import { addUserCommands } from './users.ts';

/** The commands that are clients of the admin API. */
export function addOperatingCommands(program: Command): void {
  program.commandsGroup('Operating:');
  addStatusCommand(program);
  addServiceCommands(program);
  addServerCommands(program);
  addInstanceCommands(program);
  addBulkCommands(program);
  addTaskCommands(program);
  addScheduleCommands(program);
  addLimitCommands(program);
  addSettingsCommands(program);
  addAppCommands(program);
  addEventCommands(program);
  addTrackingCommands(program);
  addAlertCommands(program);
  addRouteCommand(program);

  program.commandsGroup('Access:');
  addUserCommands(program);
  addTokenCommands(program);
  addKeyCommands(program);
  addAuditCommands(program);
}
