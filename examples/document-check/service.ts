import { defineService, needs, z } from 'perdure';
import type { Mailer } from '../mailer.ts';
import { RULES } from './rules.ts';

const submission = z.object({ title: z.string(), text: z.string(), to: z.email() });

/** Short-lived: it never waits, so it is also a service that can do without persistence. */
export const documentCheck = defineService({
  name: 'DocumentCheck',
  version: 1,
  needs: needs<{ mailer: Mailer }>(),
  variables: submission.extend({ problems: z.array(z.string()).default([]) }),
  promote: ['title'],
  operations: {
    Check: { request: submission, reply: z.object({ passed: z.boolean(), problems: z.array(z.string()) }) },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Check', {
        createsInstance: true,
        body: (w) =>
          w.sequence(
            w.assign(({ request }) => request),
            w.parallelForEach(
              () => RULES.keys(),
              (w) =>
                w.step('Apply rule', ({ item: rule, request }) => {
                  const problem = RULES[rule]?.(request);
                  return ({ problems }) => ({ problems: problem ? [...problems, problem] : problems });
                }),
            ),
          ),
        reply: ({ vars: { problems } }) => ({ passed: problems.length === 0, problems }),
      }),

      w.named(
        'Passed?',
        w.if(
          ({ vars }) => vars.problems.length === 0,
          w.step(
            'Mail document',
            ({ vars, deps, idempotencyKey }) =>
              deps.mailer.send({ id: idempotencyKey, to: vars.to, subject: vars.title, text: vars.text }),
            { retry: { attempts: 5 } },
          ),
          w.step('Note rejection', ({ vars, track }) =>
            track('Document rejected', { problems: vars.problems }, 'warning'),
          ),
        ),
      ),
    ),
});
