import { defineActivity, defineService, needs, type StepTools, z } from 'perdure';
import { payment } from '../payment/service.ts';
import type { Report, Reports } from './reports.ts';

interface Dependencies {
  readonly reports: Reports;
}

const createExpenseReport = defineActivity({
  name: 'Create report',
  async run(submission: Omit<Report, 'id'>, { deps, idempotencyKey }: StepTools<Dependencies>): Promise<string> {
    // A retried Submit has the same key, and so makes no second report.
    const id = `R-${idempotencyKey.slice(-12)}`;
    await deps.reports.add({ id, ...submission });
    return id;
  },
});

export const expenseReport = defineService({
  name: 'ExpenseReport',
  version: 1,
  needs: needs<Dependencies>(),
  variables: z.object({
    id: z.string(),
    amount: z.number(),
    description: z.string(),
    status: z.enum(['submitted', 'approved', 'denied', 'expired']).default('submitted'),
  }),
  promote: ['id', 'amount', 'status'],
  operations: {
    Submit: {
      request: z.object({ amount: z.number().positive(), description: z.string() }),
      reply: z.object({ id: z.string() }),
    },
    Decide: {
      request: z.object({ id: z.string(), approved: z.boolean() }),
      reply: z.object({ status: z.enum(['approved', 'denied']) }),
    },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Submit', {
        createsInstance: true,
        body: (w) =>
          w.run(createExpenseReport, {
            input: ({ request }) => request,
            output: (id, { request }) => ({ id, ...request }),
          }),
        reply: ({ vars }) => ({ id: vars.id }),
        initializes: { report: ({ reply }) => reply.id },
      }),

      w.pick(
        w.receiveAndReply('Decide', {
          correlatesOn: { report: (request) => request.id },
          handle: ({ request }) => ({ status: request.approved ? 'approved' : 'denied' }),
          reply: ({ request }) => ({ status: request.approved ? 'approved' : 'denied' }),
        }),
        w.branch(
          w.named('Deadline', w.delay('7 days')),
          w.named(
            'Expire',
            w.assign(() => ({ status: 'expired' })),
          ),
        ),
      ),

      // Only now, with the decision saved, does anything outside learn of it.
      w.step('Record outcome', ({ vars, deps }) => deps.reports.setStatus(vars.id, vars.status), {
        retry: { attempts: 5 },
      }),

      w.named(
        'Approved?',
        w.if(
          ({ vars }) => vars.status === 'approved',
          w.send('Request payment', {
            to: payment,
            operation: 'Pay',
            request: ({ vars }) => ({ reference: vars.id, amount: vars.amount }),
          }),
        ),
      ),
    ),
});
