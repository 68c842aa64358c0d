import { randomUUID } from 'node:crypto';
import { defineService, Fault, LocalStore, z } from 'perdure';
import { TestKit, VirtualClock } from 'perdure/testing';
import { expect } from 'vitest';
import * as builder from '../../lib/workflow/activities/index.ts';
import { storeOn } from '../support/database.ts';

const CLAIMED = 'select from perdure.instances where id = $1 and claim is not null';
const message = z.object({ id: z.string(), text: z.string().optional() });
const OPERATIONS = {
  Start: { request: message, reply: z.object({}) },
  poke: { request: message },
  nudge: { request: message, faults: { declared: z.object({}) } },
  paper: { request: message, early: true },
  ask: { request: message, reply: z.object({}), faults: { declared: z.object({}) } },
};

/** The leaves that cases are written with. Each step adds its name to the trace when it runs. */
function leaves(w, used: Set<string>) {
  const correlatesOn = { id: (request) => request.id };
  return {
    log: (name, text = () => name) => w.step(name, (context) => context.deps.note(text(context))),
    /** Throws the first `times` that it runs. */
    fail: (name, { times = Number.POSITIVE_INFINITY, code = undefined, ...options } = {}) =>
      w.step(
        name,
        ({ deps }) => {
          if (deps.count(name) > times) return deps.note(name);
          deps.note(`${name}!`);
          throw code ? new Fault(code) : new Error(`${name} broke`);
        },
        options,
      ),
    slow: (name, length, options = {}) =>
      w.step(
        name,
        async ({ deps, signal }) => {
          deps.note(`${name}<`);
          signal.addEventListener('abort', () => deps.note(`${name}~`));
          await deps.sleep(length, signal);
          deps.note(`${name}>`);
        },
        options,
      ),
    on(operation, options = {}) {
      used.add(operation);
      const receive = operation === 'ask' ? w.receiveAndReply : w.receive;
      return receive.call(w, operation, { correlatesOn, reply: () => ({}), ...options });
    },
    count: () => w.assign(({ vars }) => ({ n: vars.n + 1 })),
  };
}

export function serviceOf(tree) {
  const used = new Set(['Start']);
  const body = tree(builder, leaves(builder, used));
  return defineService({
    name: `Case${randomUUID().slice(0, 8)}`,
    variables: z.object({ n: z.number().default(0), text: z.string() }),
    operations: Object.fromEntries(Object.entries(OPERATIONS).filter(([name]) => used.has(name))),
    body: (w) =>
      w.sequence(
        w.receiveAndReply('Start', {
          createsInstance: true,
          correlatesOn: { id: (request) => request.id },
          reply: () => ({}),
        }),
        body,
      ),
  });
}

/**
 * Starts an instance and applies the stimuli. The trace has a part for the start and for each stimulus:
 * the steps that ran, any refusal's code, and the status afterwards. `crash` has the host give up its running steps for
 * another to take over, and `crash cancel` gives that command while no host runs.
 */
async function run(service, { stimuli = [], settings }, { database, reloadsAtEverySave = false }) {
  const clock = new VirtualClock();
  const counts = new Map();
  const localStore = stimuli.some((stimulus) => stimulus.startsWith('crash')) ? new LocalStore() : undefined;
  let notes = [];
  let kit: TestKit;
  const dependencies = {
    note: (text) => void notes.push(text),
    count: (name) => counts.set(name, (counts.get(name) ?? 0) + 1).get(name),
    sleep: (length, signal) => kit.sleep(length, signal),
  };
  const newHost = async () =>
    new TestKit({
      services: [service],
      dependencies,
      settings,
      clock,
      reloadsAtEverySave,
      store: database ? await storeOn(database) : localStore,
    });

  kit = await newHost();
  const { instanceId } = await kit.client(service).Start({ id: 'one' });
  const parts = [];
  for (const stimulus of [undefined, ...stimuli]) {
    const [verb, argument] = stimulus?.split(' ') ?? [];
    if (verb === 'crash' || (database && !kit.isSleeping)) {
      await kit.stop();
      // A host that gives up its steps does not wait until its claims are released.
      if (database) await expect.poll(() => database.sql(CLAIMED, [instanceId])).toEqual([]);
      if (verb === 'crash' && argument) await kit.command(instanceId, argument);
      kit = await newHost();
    }
    if (verb === 'crash') await kit.advance('1s');
    else if (verb === 'wait') await kit.advance(argument);
    else if (verb in OPERATIONS)
      await kit
        .client(service)
        [verb]?.({ id: 'one', text: argument })
        .catch((error) => notes.push(`(${error.code})`));
    else if (verb) await kit.command(instanceId, verb).catch(() => notes.push('(refused)'));
    parts.push([...notes, `=${(await kit.instance(instanceId)).status}`].join(' '));
    notes = [];
  }
  await kit.stop();
  return parts.join(' | ');
}

export async function threeWays(scenario, database) {
  const service = serviceOf(scenario.tree);
  return {
    inMemory: await run(service, scenario, {}),
    reloaded: await run(service, scenario, { reloadsAtEverySave: true }),
    moved: await run(service, scenario, { database }),
  };
}
