import { defineConfig, defineService, sensitive, z } from 'perdure';

const ticket = (name) =>
  defineService({
    name,
    operations: { Open: { request: z.object({}) } },
    body: (w) => w.sequence(w.receive('Open', { createsInstance: true }), w.throw('jammed')),
  });

/** Too long to be read at one glance, and it fails near its end, inside a loop and a scope. */
const long = defineService({
  name: 'Long',
  variables: z.object({ pins: sensitive(z.array(z.string())) }),
  operations: {
    Start: { request: z.object({ pins: z.array(z.string()) }) },
  },
  body: (w) =>
    w.sequence(
      w.receive('Start', { createsInstance: true, handle: ({ request }) => request }),
      ...Array.from({ length: 30 }, (_, n) => w.step(`Step ${n}`, () => {})),
      w.assign(() => ({})),
      w.forEach(
        ({ vars }) => vars.pins,
        (w) =>
          w.scope(
            () => ({ approver: 'lead' }),
            (w) =>
              w.step('Ask', () => {
                throw new Error('No answer');
              }),
          ),
      ),
    ),
});

const applications = Array.from({ length: 120 }, (_, n) => [
  `app-${100 + n}`,
  { open: true, services: [ticket(`Ticket${100 + n}`)] },
]);

export default defineConfig({
  sites: { crowd: Object.fromEntries(applications), lab: { main: { open: true, services: [long] } } },
});
