import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineConfig, defineService, z } from 'perdure';

const { PERDURE_HOME: home, PERDURE_SERVER: server, JOB_VERSIONS = '1', JOB_UNDOES } = process.env;
const key = z.union([z.string(), z.number()]);
const correlatesOn = { job: (request) => request.key };

/** It writes down that it runs. A gated one then waits until the test opens the gate, and poison kills its host. */
async function work(step: string, { key, kind }) {
  if (kind === 'unrecorded') return;
  appendFileSync(join(home, 'runs'), `${JSON.stringify({ key, step, server })}\n`);
  if (kind === 'poison') await sleep(300).then(() => process.kill(process.pid, 'SIGKILL'));
  while (kind === 'gated' && !existsSync(join(home, 'gate'))) await sleep(20);
}

const undoable = (w, step) =>
  JOB_UNDOES ? w.compensable('Undoable', step, { compensate: w.step('Undo', ({ vars }) => work('Undo', vars)) }) : step;

const job = (version: number) =>
  defineService({
    name: 'Job',
    version,
    variables: z.object({ key, kind: z.string(), text: z.string(), ballast: z.string().optional(), wait: z.number() }),
    promote: ['text'],
    operations: {
      Start: {
        request: z.object({
          key,
          kind: z.string().default('plain'),
          text: z.string().default(''),
          ballast: z.string().optional(),
          wait: z.number().default(3_600_000),
        }),
        reply: z.object({ version: z.number() }),
      },
      Finish: { request: z.object({ key, kind: z.string().default('plain') }), reply: z.object({ text: z.string() }) },
    },
    body: (w) =>
      w.sequence(
        w.receiveAndReply('Start', {
          createsInstance: true,
          correlatesOn,
          handle: ({ request }) => request,
          reply: () => ({ version }),
        }),
        undoable(
          w,
          w.step('Work', ({ vars }) => work('Work', vars)),
        ),
        w.pick(
          w.receiveAndReply('Finish', {
            correlatesOn,
            handle: ({ request }) => work('Finish', request),
            reply: ({ vars }) => ({ text: vars.text }),
          }),
          w.branch(w.delayUntil(({ vars, now }) => new Date(now.getTime() + vars.wait))),
        ),
      ),
  });

export default defineConfig({
  sites: { test: { jobs: { open: true, services: JOB_VERSIONS.split(',').map(Number).map(job) } } },
});
