import { readdirSync } from 'node:fs';
import { defineService, z } from 'perdure';
import { PEOPLE } from './review-rules.ts';

/** Each deploy leaves a file, and so adds a step before the wait and one after it. */
const edits = readdirSync(process.env.STEP_LEDGERS).filter((name) => name.endsWith('.edit'));

const request = z.object({ name: z.string(), isBroken: z.boolean() });
const adding = (line: string, { log }) => ({ log: [...log, line] });

/** What people and operators do to it goes into its log, where whatever happens twice, or not at all, shows. */
const review = (version: number) =>
  defineService({
    name: 'Review',
    version,
    variables: request.extend({ log: z.array(z.string()).default([]) }),
    migrateFrom: version === 2 ? { 1: (vars) => ({ ...vars, ...adding('migrated', vars) }) } : {},
    operations: { Ask: { request, reply: z.object({ id: z.string() }) } },
    body: (w) =>
      w.sequence(
        w.receiveAndReply('Ask', {
          createsInstance: true,
          handle: ({ request }) => request,
          reply: ({ instanceId }) => ({ id: instanceId }),
        }),
        w.step('Score', ({ vars }) => {
          if (vars.isBroken) throw new Error('It has no score.');
          return adding('scored', vars);
        }),
        ...edits.map((edit) => w.step(`Before ${edit}`, () => {})),
        w.task('Approve', {
          title: ({ vars }) => vars.name,
          for: () => ({ users: PEOPLE }),
          answer: z.object({}),
          handle: ({ vars, by }) => adding(`approved by ${by}`, vars),
        }),
        ...edits.map((edit) => w.step(`After ${edit}`, () => {})),
        w.step('Pay', ({ vars }) => adding('paid', vars)),
      ),
  });

export const reviewServices = [review(1), review(2)];
