import { defineConfig, defineService, z } from 'perdure';

const SCHEDULES = 200;

const everySecond = {
  cron: '* * * * * *',
  timeZone: 'UTC',
  operation: 'Tick',
  request: ({ dueAt }: { dueAt: Date }): { at: number } => ({ at: dueAt.getTime() }),
} as const;

const ticker = defineService({
  name: 'Ticker',
  variables: z.object({ lateness: z.number() }),
  promote: ['lateness'],
  operations: { Tick: { request: z.object({ at: z.number() }) } },
  schedules: Object.fromEntries(Array.from({ length: SCHEDULES }, (_, number) => [`Tick${number}`, everySecond])),
  body: (w) =>
    w.receive('Tick', {
      createsInstance: true,
      handle: ({ request, now }) => ({ lateness: now.getTime() - request.at }),
    }),
});

export default defineConfig({ sites: { bench: { schedules: [ticker] } } });
