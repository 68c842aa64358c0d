import type { Command } from 'commander';
import { addCommand } from '../command.ts';
import { api, segment } from './api.ts';
import { type Flags, REASON, SCOPE, subcommand } from './flags.ts';
import { facts, show, table } from './output.ts';

export function addLimitCommands(program: Command): void {
  const limits = addCommand(program, 'limits', 'list, pause and change limits', 'limits list');
  subcommand(limits, 'list', 'list the limits, with their use and their queues', 'limits list', true)
    .option(...SCOPE)
    .action(async (flags: Flags) => {
      const list = await api<'listLimits'>('GET /limits', { scope: flags.scope });
      const rows = list.items.map((limit) => ({
        ...limit,
        waiting: `${limit.waiting}${limit.isWaitingCapped ? '+' : ''}`,
      }));
      show(list, flags, () =>
        table(rows, [
          'name',
          'perSecond',
          'concurrency',
          'isChanged',
          'isPaused',
          'running',
          'startedInLastSecond',
          'waiting',
          'waitingSince',
        ]),
      );
    });

  const withRoute = (command: Command, route: (name: string) => string): Command =>
    command.option(...REASON).action(async (name: string, { json, ...input }: Flags) => {
      const limit = await api<'changeLimit'>(route(segment(name)), input);
      show(limit, { json }, () => facts(limit));
    });

  for (const [verb, summary] of Object.entries({
    pause: 'let no further step of a limit begin',
    resume: "let a paused limit's steps go on",
    reset: 'go back to what the config says of a limit',
  }))
    withRoute(
      subcommand(limits, `${verb} <limit>`, summary, `limits ${verb} bank`),
      (name) => `POST /limits/${name}/${verb}`,
    );

  const set = subcommand(
    limits,
    'set <limit>',
    'change a limit, in place of what the config says',
    'limits set bank --per-second 5',
  )
    .option('--per-second <number>', 'or none')
    .option('--concurrency <number>', 'or none');
  withRoute(set, (name) => `PATCH /limits/${name}`);
}
