import { defineService, Fault, z } from 'perdure';

export const request = z.object({ id: z.string() });
export const correlatesOn = { id: ({ id }) => id };
const variables = z.object({ rate: z.number().default(1), receipt: z.string().optional() });

/** A service that starts with Apply and goes on with `tree`, whose steps write their names to `trace`. */
export function serviceOf(tree, trace, options = {}) {
  const leaves = (w) => ({
    log: (name) => w.step(name, ({ item = '' }) => void trace.push(`${name}${item}`)),
    fail: (name, test = () => true) =>
      w.step(name, (context) => {
        if (test(context)) throw new Fault('broken');
        trace.push(`${name}${context.item ?? ''}`);
      }),
    wait: (name, length = '1h') => w.named(name, w.delay(length)),
  });
  return defineService({
    name: 'Loan',
    variables,
    operations: { Apply: { request }, ...options.operations },
    body: (w) => w.sequence(w.receive('Apply', { createsInstance: true, correlatesOn }), ...tree(w, leaves(w))),
    ...options.service,
  });
}
