import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { defineService, Fault, sensitive, z } from 'perdure';
import { TestKit } from 'perdure/testing';
import { expect, test } from 'vitest';
import { scrub } from '../../lib/workflow/values/scrub.ts';
import { unmask } from '../../lib/workflow/values/unmask.ts';
import { createDatabase } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost } from '../support/processes.ts';
import { listen } from '../support/servers.ts';

const text = z.string();
const Card = sensitive(z.object({ number: text }));
const Tree = sensitive(
  z.object({
    number: text,
    get below() {
      return z.array(Tree).optional();
    },
  }),
);

/** Sends one message to a service that keeps it, and resolves to all that an operator could then read. */
async function shownAfter(request, message, then = (w) => w.delay('1 day')) {
  const service = defineService({
    name: 'Shop',
    variables: z.object({ kept: request }),
    operations: { Go: { request } },
    body: (w) =>
      w.sequence(w.receive('Go', { createsInstance: true, handle: ({ request }) => ({ kept: request }) }), then(w)),
  });
  const kit = new TestKit({ services: [service], settings: { monitoring: 'troubleshooting' } });
  const { instanceId } = await kit.client(service).Go(message);
  const { status, suspension, reason } = await kit.instance(instanceId);
  await kit.stop();
  return JSON.stringify({ status, suspension, reason, events: kit.events });
}

test.for([
  ['extend', Card.extend({ cvc: text }), { number: 'hidden-1', cvc: 'hidden-2' }],
  ['partial and strict', Card.partial().strict(), { number: 'hidden' }],
  ['omit', Card.extend({ cvc: text }).omit({ number: true }), { cvc: 'hidden' }],
  ['merge', z.object({}).merge(Card), { number: 'hidden' }],
  ['a spread', z.object({ ...Card.shape }), { number: 'hidden' }],
  ['one field', z.object({ pan: Card.shape.number }), { pan: 'hidden' }],
  ['a lazy schema', z.object({ pin: z.lazy(() => sensitive(text)) }), { pin: 'hidden' }],
  ['a catchall', z.object({ pins: z.object({}).catchall(sensitive(text)) }), { pins: { a: 'hidden' } }],
  ['recursion', Tree.extend({ cvc: text }), { number: 'hidden-1', cvc: 'hidden-2', below: [{ number: 'hidden-3' }] }],
  ['a message that is one value', sensitive(text), 'hidden'],
])('a sensitive mark survives %s', async ([, request, message]) => {
  const shown = await shownAfter(request, message);
  expect(shown).toContain('••••••');
  expect(shown).not.toContain('hidden');
});

test('a field beside a spread sensitive object is not masked', async () => {
  expect(await shownAfter(z.object({ ...Card.shape, order: text }), { number: 'hidden', order: 'visible' })).toContain(
    'visible',
  );
});

test('a secret is masked however an error escapes it', () => {
  const json = (value) => JSON.stringify(value).slice(1, -1);
  const ascii = (value) =>
    json(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const form = (value) => new URLSearchParams({ a: value }).toString().slice(2);
  const html = (value) =>
    value.replace(/[&<>"']/g, (sign) => ({ '&': '&amp;', '<': '&lt;' })[sign] ?? `&#${sign.charCodeAt(0)};`);
  const printed = (value) => inspect(value, { breakLength: Infinity }).slice(1, -1);
  const escaping = fc.constantFrom(String, json, ascii, form, html, printed, encodeURI, encodeURIComponent);
  const middle = fc.string({ unit: fc.constantFrom(...'a1 "\'\\\n%+&/@é𝄞<', '%41', '\\n', '&amp;'), minLength: 1 });

  fc.assert(
    fc.property(middle, escaping, escaping, (inside, first, second) => {
      const pin = `X${inside}Y`;
      expect(scrub(`Refused ${second(first(pin))}!`, { pin }, new Set(['pin']))).toBe('Refused ••••••!');
    }),
    { seed: 14, numRuns: 2000 },
  );
});

test('a secret that is longer than what is kept of an error, or that the cut runs through, shows no part', () => {
  for (const [before, pin] of [
    [10, 'secret '.repeat(10_000)],
    [3995, 'secret "word"'],
  ])
    expect(scrub('x'.repeat(before) + JSON.stringify(pin), { pin }, new Set(['pin']))).toBe(
      `${'x'.repeat(before)}"••••••`,
    );
});

test("a secret is masked in the name and the texts of an author's record, and by its field's name before it is kept", async () => {
  const shown = await shownAfter(Card, { number: 'hidden-1' }, (w) =>
    w.step('Pay', ({ vars, track }) => {
      track(`Paying ${vars.kept.number}`, { notes: [`No account ${vars.kept.number}`], amount: 5 });
      throw new Error(`Got ${JSON.stringify({ number: 'hidden-2' })} from /find?number=hidden-3&page=visible`);
    }),
  );
  expect(shown).toMatch(/Paying ••••••.*"amount":5.*page=visible/);
  expect(shown).not.toContain('hidden');
});

test('in an edited list each mask keeps the value of its own item, or the edit is refused', () => {
  const [ann, bob] = ['Ann', 'Bob'].map((name) => ({ name, iban: `IBAN of ${name}` }));
  const edit = (names, before = [ann, bob]) =>
    unmask(
      names.map((name) => ({ name, iban: '••••••' })),
      before,
      new Set(['iban']),
    );
  expect([edit(['Bob']), edit(['Bob', 'Ann']), edit(['Ann', 'Rob'])]).toEqual([
    [bob],
    [bob, ann],
    [ann, { ...bob, name: 'Rob' }],
  ]);
  for (const names of [['Rob'], ['Rob', 'Ann'], ['Ann', 'Bob', 'Cy']])
    expect(() => edit(names)).toThrow('not clear which');
  expect(() => edit(['Ann'], [ann, { ...ann, iban: 'Her other one' }])).toThrow('not clear which');
});

test("a secret in a fault's code is masked where it is shown, and the fault is still caught by its code", async () => {
  const fail = (w, name) =>
    w.step(name, ({ vars }) => {
      throw new Fault(`bad-${vars.kept.number}`);
    });
  const shown = await shownAfter(Card, { number: '4711' }, (w) =>
    w.sequence(w.try(fail(w, 'Caught'), { catch: { 'bad-4711': () => w.persist() } }), fail(w, 'Uncaught')),
  );
  expect(JSON.parse(shown).suspension).toMatchObject({ code: 'bad-••••••', activity: 'Uncaught' });
  expect(shown.replaceAll('catch [bad-4711]', 'the name of the handler')).not.toContain('bad-4711');
});

test("a send's address gives its password as Basic authentication, and no error quotes it or a header", async () => {
  const logins = [];
  const server = createServer(({ headers }, response) => {
    logins.push(atob(headers.authorization.slice(6)));
    response.writeHead(403).end();
  });
  const url = `http://user:hidden%40@127.0.0.1:${await listen(server)}/`;
  const sending = (endpoint) => (w) => w.send('Post', { ...endpoint, operation: { request: text }, request: () => '' });

  for (const then of [
    sending({ url }),
    sending({ url: 'no address?token=hidden' }),
    sending({ url, headers: () => ({ authorization: 'Bearer hidden\nagain' }) }),
    (w) => w.step('Own', () => fetch(url)),
  ]) {
    const shown = await shownAfter(text, '', then);
    expect(JSON.parse(shown).status).toBe('suspended');
    expect(shown).not.toContain('hidden');
  }
  expect(logins).toEqual(['user:hidden@']);
});

test("an error that escapes from a step is logged with its place, and a schema's complaint is recorded, without the secret", async () => {
  const config = join(newFolder(), 'stray.config.ts');
  writeFileSync(
    config,
    `import { defineService, sensitive, z } from 'perdure';
    const request = z.object({ way: z.string(), pin: sensitive(z.string().max(9, { error: ({ input }) => input + ' is long' })) });
    const handle = ({ request: { way, pin } }) =>
      void setTimeout(() => { if (way === 'throw') throw new RangeError(pin); Promise.reject(new RangeError(pin)); });
    const service = defineService({ name: 'S', operations: { Go: { request } }, body: (w) => w.receive('Go', { createsInstance: true, handle }) });
    export default { sites: { a: { b: { open: true, services: [service] } } }, participants: [(events) => console.log(JSON.stringify(events))] };`,
  );
  const host = await launchHost({ PERDURE_DATABASE_URL: await createDatabase() }, config);
  await host.call('a/b/S/Go', { way: 'reject', pin: 'hidden and long' });
  await host.call('a/b/S/Go', { way: 'reject', pin: 'hidden' });
  await host.printed(/(RangeError.*stray\.config\.ts.*nobody waiting)/);
  await host.call('a/b/S/Go', { way: 'throw', pin: 'hidden' }).catch(() => {});

  expect(await host.ended).toBe(1);
  expect(host.stdout).toMatch(/•••••• is long.*outside any step/s);
  expect(host.stdout + host.stderr).not.toContain('hidden');
});

test('a sensitive field is masked in every record, at any depth and in what an error quotes', async () => {
  const request = z.object({ people: z.array(z.object({ name: z.string(), codes: z.array(sensitive(z.string())) })) });
  const service = defineService({
    name: 'Payroll',
    variables: request,
    operations: { Run: { request } },
    body: (w) =>
      w.sequence(
        w.receive('Run', { createsInstance: true, handle: ({ request }) => request }),
        w.step('Pay', ({ vars, track }) => {
          track('Paying', new Map(Object.entries(vars.people[0])));
          throw new Error(`No account ${vars.people[0].codes[0]}`);
        }),
      ),
  });
  const kit = new TestKit({ services: [service] });
  await kit.client(service).Run({ people: [{ name: 'visible', codes: ['hidden-1'] }] });
  expect(JSON.stringify(kit.events)).toMatch(/visible.*No account ••••••/);
  expect(JSON.stringify(kit.events)).not.toContain('hidden-1');
});

test("a secret that only a fault's data has is masked in its message", async () => {
  const service = defineService({
    name: 'Bank',
    operations: { Go: { request: z.object({}), faults: { closed: z.object({ iban: sensitive(z.string()) }) } } },
    body: (w) =>
      w.sequence(
        w.receive('Go', { createsInstance: true }),
        w.throw(() => new Fault('closed', 'DE02-SECRET is closed.', { iban: 'DE02-SECRET' })),
      ),
  });
  const kit = new TestKit({ services: [service] });
  const { instanceId } = await kit.client(service).Go({});
  expect((await kit.instance(instanceId)).suspension.reason).toBe('•••••• is closed.');
  expect(JSON.stringify(kit.events)).not.toContain('SECRET');
});
