import { defineService, z } from 'perdure';

export const approval = defineService({
  name: 'Approval',
  version: 1,
  variables: z.object({ subject: z.string(), status: z.enum(['approved', 'denied', 'expired']) }),
  promote: ['subject', 'status'],
  operations: {
    Ask: { request: z.object({ subject: z.string() }), reply: z.object({ id: z.string() }) },
    Answer: { request: z.object({ id: z.string(), approved: z.boolean() }), reply: z.object({ status: z.string() }) },
  },
  body: (w) =>
    w.sequence(
      w.receiveAndReply('Ask', {
        createsInstance: true,
        handle: ({ request }) => request,
        reply: ({ instanceId }) => ({ id: instanceId }),
        initializes: { approval: ({ reply }) => reply.id },
      }),
      w.pick(
        w.receiveAndReply('Answer', {
          correlatesOn: { approval: (request) => request.id },
          handle: ({ request }) => ({ status: request.approved ? 'approved' : 'denied' }),
          reply: ({ vars }) => ({ status: vars.status }),
        }),
        w.branch(
          w.named('Deadline', w.delay('3 days')),
          w.assign(() => ({ status: 'expired' })),
        ),
      ),
      w.step('Announce', ({ vars }) => console.log(`${vars.subject}: ${vars.status}`)),
    ),
});
