// What the saved databases hold of all that came with 0.2: an inbox, children, tasks, a schedule, a limit, and changes
// that are kept apart from their state. It stays as it is, like a user's.
import { defineService, z } from 'perdure';

const id = z.object({ id: z.string() });
const note = id.extend({ text: z.string() });
const correlatesOn = { id: (request) => request.id };
const noting = (vars, line) => ({ log: [...vars.log, line] });

export const guide = defineService({
  name: 'Guide',
  variables: z.object({ name: z.string().optional() }),
  operations: { Find: { request: id }, Accept: { request: note } },
  body: (w) =>
    w.sequence(
      w.receive('Find', { createsInstance: true, correlatesOn }),
      w.receive('Accept', { correlatesOn, handle: ({ request }) => ({ name: request.text }) }),
    ),
});

export const tour = defineService({
  name: 'Tour',
  variables: z.object({ id: z.string(), brochure: z.string(), log: z.array(z.string()).default([]) }),
  title: ({ vars }) => `Tour ${vars.id}`,
  operations: { Plan: { request: id, reply: id }, Remark: { request: note }, Sign: { request: note, early: true } },
  schedules: {
    Leap: { cron: '0 9 29 2 *', timeZone: 'Europe/Paris', operation: 'Plan', request: () => ({ id: 'scheduled' }) },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Plan', {
        createsInstance: true,
        correlatesOn,
        // Only a large state keeps its changes apart while it waits.
        handle: ({ request }) => ({ ...request, brochure: '-'.repeat(request.id === 'asking' ? 20_000 : 0) }),
        reply: ({ request }) => request,
      }),
      w.step('Reserve', ({ vars }) => noting(vars, 'reserved'), { limit: 'agency' }),
      w.child('Find guide', {
        to: guide,
        operation: 'Find',
        request: ({ vars }) => ({ id: vars.id }),
        output: ({ name }, { vars }) => noting(vars, name),
      }),
      w.task('Approve', {
        title: ({ vars }) => `Approve ${vars.id}`,
        for: () => ({ users: ['manager'] }),
        shows: ({ vars }) => ({ guide: vars.log.at(-1) }),
        answer: z.object({ comment: z.string() }),
        handle: ({ vars, answer }) => noting(vars, answer.comment),
      }),
      w.pick(
        w.receive('Sign', { correlatesOn, handle: ({ vars, request }) => noting(vars, request.text) }),
        w.receive('Remark', { correlatesOn }),
      ),
    ),
});
