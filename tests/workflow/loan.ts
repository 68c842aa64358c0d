import { defineService, Fault, z } from 'perdure';
import { expect } from 'vitest';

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

/** Starts an instance of such a service in a kit from `kitOf`. `planOf` gives a move's dry run. */
export async function startLoan(kitOf, tree, options) {
  const trace = [];
  const service = serviceOf(tree, trace, options);
  const kit = await kitOf({ services: [service] });
  const { instanceId: id } = await kit.client(service).Apply({ id: 'one' });
  return {
    kit,
    service,
    id,
    trace,
    instance: () => kit.instance(id),
    skip: (activity, changes) => kit.repair(id, { name: 'skip', activity, variables: changes }),
    move: (to) => kit.repair(id, { name: 'move', to }),
    planOf: async (to) => {
      const dryRun = { service: 'Loan', targets: [{ id }], repair: { name: 'move', to }, dryRun: true };
      const plans = await kit.engine.requests.repair(dryRun);
      expect(plans).toHaveLength(1);
      return plans[0];
    },
  };
}
