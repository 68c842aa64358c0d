import { defineService, Fault, z } from 'perdure';
import { describe, expect, test } from 'vitest';
import { kitsOnEveryStore } from '../support/kits.ts';

const byId = z.object({ id: z.string() });
const correlatesOn = { id: ({ id }) => id };

const invoice = defineService({
  name: 'Invoice',
  operations: {
    Open: { request: byId },
    Pay: { request: byId.extend({ amount: z.number() }), faults: { 'wrong-amount': z.object({}) } },
  },
  body: (w) =>
    w.sequence(
      w.receive('Open', { createsInstance: true, correlatesOn }),
      w.receive('Pay', {
        correlatesOn,
        handle({ request, deps }) {
          deps.tries.push(request.amount);
          if (request.amount !== deps.due) throw new Fault('wrong-amount', `${deps.due} is due.`);
        },
      }),
    ),
});

describe.for(await kitsOnEveryStore())('%s', ([, kitOf]) => {
  /** The payments come while the instance is suspended, so each gets its 202 and waits in the inbox. */
  async function openWith(...amounts) {
    const bank = { due: 10, tries: [] };
    const kit = await kitOf({ services: [invoice], dependencies: bank });
    const { instanceId: id } = await kit.client(invoice).Open({ id: 'one' });
    await kit.command(id, 'suspend');
    for (const amount of amounts) await kit.client(invoice).Pay({ id: 'one', amount });

    const store = await kit.engine.stores.forId(id);
    const causes = () => kit.events.flatMap(({ type, detail }) => (type === 'message.set-aside' ? detail : []));
    const command = async (name) => {
      const [{ position }] = await store.inbox(id, { isSetAside: true, limit: 1, mostBytes: 0 });
      await kit.engine.requests.commandMessage({ id, command: { name, position, at: kit.clock.now() } });
      await kit.settle();
    };
    return { kit, id, bank, store, causes, command };
  }

  test('a message of the inbox that a declared fault refuses is set aside with that fault, and the next is taken', async () => {
    const { kit, id, bank, causes } = await openWith(7, 10);
    await kit.command(id, 'resume');
    expect(await kit.instance(id)).toMatchObject({ status: 'completed', held: 0, setAside: 1 });
    expect(causes()).toMatchObject([{ code: 'wrong-amount', message: '10 is due.' }]);
    expect(bank.tries).toEqual([7, 10]);
  });

  test('each time that an operator delivers it, it is tried once, and set aside again if it is refused', async () => {
    const { kit, id, bank, causes, command } = await openWith(7);
    await kit.command(id, 'resume');
    await command('deliver');
    await kit.advance('1h');
    expect(await kit.instance(id)).toMatchObject({ status: 'idle', held: 0, setAside: 1 });
    expect([bank.tries.length, causes().length]).toEqual([2, 2]);

    bank.due = 7;
    await command('deliver');
    expect(await kit.instance(id)).toMatchObject({ status: 'completed', held: 0, setAside: 0 });
  });

  test('an operator can discard it', async () => {
    const { kit, id, command } = await openWith(7);
    await kit.command(id, 'resume');
    await command('discard');
    expect(await kit.instance(id)).toMatchObject({ status: 'idle', held: 0, setAside: 0 });
  });

  test('a turn that ends between the refusal and its save leaves the message to the next, which sets it aside once', async () => {
    const { kit, id, bank, store, causes } = await openWith(7);
    store.commit = () => {
      delete store.commit;
      return Promise.reject(new Error('The connection has broken.'));
    };
    await kit.command(id, 'resume');
    await kit.advance('1 min');
    expect(await kit.instance(id)).toMatchObject({ status: 'idle', held: 0, setAside: 1 });
    expect([bank.tries.length, causes().length]).toEqual([2, 1]);
  });
});
