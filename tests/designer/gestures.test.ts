import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expenseReport } from '../../examples/expense-report/service.ts';
import { loan } from '../../examples/loan/service.ts';
import { payment } from '../../examples/payment/service.ts';
import { addressesOf } from '../../lib/designer/view/status.ts';
import { outlineOf } from '../../lib/workflow/definition/outline.ts';
import { allProperties, editing, serviceWith } from './editing.ts';
import { FILES } from './files.ts';

const read = (path) => readFileSync(path, 'utf8');
const STEP = "w.step('Pack', () => {}),";

test('an activity moves with its comments, and no other line changes', () => {
  const pack = ['// Fragile goods first.', "w.step('Pack', () => {", '  log(`a', 'b`);', '}), // by hand'];
  const text = (...lines) => serviceWith(...lines).replace(/^ +b`/m, 'b`');
  const file = editing(text(...pack, '', '// The carrier', '', "w.if(() => true, w.delay('1h')),"));
  file.make({ kind: 'move', at: file.at('Pack'), to: file.gap('Add to If: no') });
  expect(file.text).toBe(
    text(
      '',
      '// The carrier',
      '',
      'w.if(',
      '  () => true,',
      "  w.delay('1h'),",
      ...pack.map((line) => `  ${line}`),
      '),',
    ),
  );
  expect(file.focus).toBe(file.at('Pack'));
});

test("what is added has the file's own indentation, quotes, commas and line ends", () => {
  const styled = (text) =>
    text
      .replaceAll("'", '"')
      .replace(/,(\n *[)}])|;/g, '$1')
      .replace(/^( {2})+/gm, (space) => '\t'.repeat(space.length / 2))
      .replaceAll('\n', '\r\n');
  const gestures = (file) =>
    file.drop('Task', 'Add after Pack').drop('Try', 'Add after Place').drop('Step', 'Add to Try: catch *').text;
  expect(gestures(editing(styled(serviceWith(STEP))))).toBe(styled(gestures(editing(serviceWith(STEP)))));
});

test('an option brings the objects around it, and takes them away again', () => {
  const file = editing(serviceWith(STEP)).set('Pack', 'First wait', ' 5 min ');
  expect(file.text).toBe(serviceWith("w.step('Pack', () => {}, { retry: { attempts: 3, delay: '5 min' } }),"));
  expect(file.set('Pack', 'Attempts', '').text).toBe(serviceWith(STEP));
});

test('a name is given with w.named, and taken away with it', () => {
  const file = editing(serviceWith("w.delay('1h'),")).set('Delay', 'Name', "Kim's deadline");
  expect(file.text).toBe(serviceWith("w.named('Kim\\'s deadline', w.delay('1h')),"));
  expect(file.set("Kim's deadline", 'Name', '').text).toBe(serviceWith("w.delay('1h'),"));
});

test.for([
  ['Timeout', '3 dais', '"3 dais" is not a duration'],
  ['Attempts', '1,5', '"1,5" is not a number'],
  ['Attempts', '1.000', 'could mark thousands'],
  ['Name', '', 'Name cannot be left empty'],
  ['Name', 'Ship', 'Another activity is named "Ship"'],
])('%s cannot be "%s"', ([label, text, cause]) => {
  expect(() => editing(serviceWith(STEP, "w.step('Ship', () => {}),")).set('Pack', label, text)).toThrow(cause);
});

test.for(['() => {', '1), w.terminate(2', '1]; run(); [2', 'a, b', '...rest', '1] /*', '1] // '])(
  'the code %s cannot reach out of its field',
  (code) =>
    expect(() => editing(serviceWith(STEP)).code('Pack', 'Code', code)).toThrow(/not valid|one expression|spread/),
);

test('typed code keeps its lines and its comments, and is shown again as it was typed', () => {
  const code = 'async ({ vars }) => {\n  // Twice is fine.\n  await pack(vars);\n}';
  const file = editing(serviceWith(STEP)).code('Pack', 'Code', `${code} // for now`);
  expect(file.text).toContain(
    '\n        async ({ vars }) => {\n          // Twice is fine.\n          await pack(vars);\n        }, // for now\n',
  );
  expect(editing(serviceWith(STEP)).code('Pack', 'Code', code).text).toBe(
    serviceWith("w.step('Pack', async ({ vars }) => {", '  // Twice is fine.', '  await pack(vars);', '}),'),
  );
  expect(file.property('Pack', 'Code').code).toBe(code);
});

test('imports come with their first use, and go with their last', () => {
  const others = {
    'lib/own.ts':
      "export const weigh = defineActivity({ name: 'Weigh', run: (parcel: { kg: number; note?: string }) => 1 });",
  };
  const file = editing(serviceWith(STEP), { others }).code('Pack', 'Code', "(xml) => { throw new Fault('no', xml); }");
  file.drop('lib/own.ts#activity-0', 'Add after Pack').drop('lib/own.ts#activity-0', 'Add after Weigh');
  expect(file.text).toContain(
    "import { defineService, Fault, z } from 'perdure';\nimport { weigh } from './lib/own.ts';\n\n",
  );
  expect(file.text).toContain("w.run(weigh, { name: 'Weigh 2', input: () => ({ kg: 0 }) }),");

  for (const title of ['Weigh 2', 'Weigh', 'Pack']) file.make({ kind: 'remove', at: file.at(title) });
  expect(file.text).toBe(serviceWith());
});

test('an import that ends the file, with no line end, goes with its last use and leaves the rest', () => {
  const file = editing(`${serviceWith("w.step('Pack', pack),")}import { pack } from './pack.ts';`);
  expect(file.make({ kind: 'remove', at: file.at('Pack') }).text).toBe(serviceWith());
});

test('a receive brings its operation and a key to find its instance by, and takes the operation away again', () => {
  const file = editing(serviceWith())
    .drop('Receive and reply', 'Add after Place')
    .set('Request', 'Operation', 'Cancel');
  expect(file.text).toContain('    Cancel: { request: z.object({ id: z.string() }), reply: z.object({}) },\n');
  expect(file.text).toContain('initializes: { order: ({ instanceId }) => instanceId }');
  expect(file.text).toContain(
    "w.receiveAndReply('Cancel', {\n        correlatesOn: { order: (request) => request.id },",
  );
  expect(file.make({ kind: 'remove', at: file.at('Cancel') }).text).not.toContain('Cancel');
});

test('a renamed key is still found, and is still read from a field that is renamed', () => {
  const original = read('examples/starter/approval.ts');
  const file = editing(original);
  const rename = (title, label, key) =>
    file.make({ kind: 'rename', at: file.property(title, label).entries[0].at, key });
  rename('Ask', 'Sets the keys', 'ticket');
  rename('Answer', 'Request', 'no');
  expect(file.text).toBe(
    original
      .replaceAll('approval:', 'ticket:')
      .replace('id: z.string(), approved', 'no: z.string(), approved')
      .replace('request.id', 'request.no'),
  );
});

test.for([
  ['vars.amount > 5 && now < vars.due', '({ vars, now }) => vars.amount > 5 && now < vars.due'],
  ['{ a: item }', '({ item }) => ({ a: item })'],
  ['vars.list.some((item) => item)', '({ vars }) => vars.list.some((item) => item)'],
  ['true', '() => true'],
  ['isLarge', 'isLarge'],
  ['({ vars }) => vars.a', '({ vars }) => vars.a'],
])('the condition %s is written as %s', ([typed, written]) => {
  const file = editing(serviceWith('w.if(() => false, w.persist()),')).code('If', 'Condition', typed);
  expect(file.property('If', 'Condition').code).toBe(written);
});

test('operations that are defined elsewhere are kept', () => {
  const leave = editing(read('examples/leave-request/service.ts')).drop('Receive', 'Add after Tell employee');
  expect(leave.text).toContain('  operations: {\n    ...operations,\n    Request2: {');
  const spread = editing(serviceWith().replace(/operations: \{.*?\n {2}\}/s, '...contract'));
  expect(() => spread.drop('Receive', 'Add after Place')).toThrow('may come from ...contract');
});

test('a renamed operation is renamed in its receives and its schedules', () => {
  const original = read('examples/billing/service.ts');
  expect(editing(original).set('Bill', 'Operation', 'Invoice').text).toBe(original.replace(/\bBill\b/g, 'Invoice'));
});

test('a table adds, changes and removes fields, and leaves what it cannot show as code', () => {
  const file = editing(serviceWith());
  const variables = () => file.property(undefined, 'Variables');
  const row = { type: 'choice', choices: "open, it's done ,", isOptional: false, fallback: 'open' };
  file.make({ kind: 'add', at: variables().at }).make({ kind: 'add', at: variables().at });
  const [first, second] = variables().entries;
  file.make({ kind: 'rename', at: first.at, key: 'the state' }).make({ kind: 'field', at: first.at, field: row });
  file.make({ kind: 'code', at: second.at, code: 'dateTime().nullable()' });

  expect(file.text).toContain("'the state': z.enum(['open', 'it\\'s done']).default('open'),");
  expect(variables().entries.map(({ properties: [{ field }] }) => field)).toEqual([
    { ...row, choices: "open, it's done" },
    undefined,
  ]);
  expect(() => file.make({ kind: 'rename', at: second.at, key: 'the state' })).toThrow('is taken');
  expect(() => file.make({ kind: 'rename', at: second.at, key: '__proto__' })).toThrow('Nothing can be named');
  expect(() => file.make({ kind: 'field', at: first.at, field: { ...row, fallback: 'shut' } })).toThrow(
    'must be one of',
  );
  expect(file.make({ kind: 'remove', at: second.at }).text).not.toContain('dateTime');
});

test('states are added, connected, renamed and removed with all that names them', () => {
  const file = editing(serviceWith()).drop('State machine', 'Add after Place');
  file.make({ kind: 'connect', at: file.at('Open') }).make({ kind: 'rename', at: file.focus, key: 'In review' });
  file
    .make({ kind: 'connect', at: file.at('In review'), to: file.at('Open') })
    .drop('Delay', 'Add to State machine: trigger 1 Open');
  file.make({ kind: 'rename', at: file.at('Open'), key: 'Draft' });
  expect(file.picture.tree.children[0].children[3].graph).toMatchObject({
    start: 'Draft',
    links: [
      { from: 'Draft', to: 'In review' },
      { from: 'In review', to: 'Draft' },
    ],
  });
  expect(() => file.make({ kind: 'remove', at: file.at('Draft') })).toThrow('begins here');
  expect(file.make({ kind: 'remove', at: file.at('In review') }).text).toContain(
    'states: {\n            Draft: {},\n          }',
  );
});

test("a flowchart's second way from a node goes before the one that always holds", () => {
  const file = editing(serviceWith("w.flowchart({ start: 'A', nodes: { A: { next: 'B' }, B: {} } }),"));
  expect(file.make({ kind: 'connect', at: file.at('A'), to: file.at('A') }).text).toContain(
    "next: [{ when: () => true, to: 'A' }, { to: 'B' }]",
  );
});

test('a send is pointed at a service of the project, and gets the fields of its request', () => {
  const others = { 'payment.ts': read('examples/payment/service.ts') };
  const file = editing(serviceWith(), { others, outlines: { Payment: outlineOf(payment.definition) } });
  file.drop('Send', 'Add after Place').set('Send', 'Service', 'payment.ts#0');
  expect(file.text).toContain("import { payment } from './payment.ts';");
  expect(file.text.replace(/\s+/g, ' ')).toContain(
    "to: payment, operation: 'Pay', request: () => ({ reference: '', amount: 0 })",
  );
});

test('code fields complete the fields of the variables and of the request around them', () => {
  const file = editing(read('examples/expense-report/service.ts'));
  expect(file.form('Create report').completions).toMatchObject({
    vars: ['id', 'amount', 'description', 'status'],
    request: ['amount', 'description'],
  });
});

test('loaded activities are found in the source, also beside spreads and inside code boxes', () => {
  for (const [path, service] of [
    ['expense-report', expenseReport],
    ['loan', loan],
  ]) {
    const file = editing(read(`examples/${path}/service.ts`));
    const addresses = addressesOf(file.draft.at('service/body'), outlineOf(service.definition).tree.children);
    const named = service.definition.nodes.filter(({ activity }) => activity.name ?? activity.receiver);
    expect(named.map(({ name }) => file.picture.titles[addresses[name]])).toEqual(named.map(({ name }) => name));
  }
  const file = editing(serviceWith('...more(w),', STEP));
  const children = ['Place', 'a', 'b', 'Pack'].map((name, index) => ({
    name,
    role: `${index}`,
    slot: { kind: 'item', index },
    children: [],
  }));
  const addresses = addressesOf(file.draft.at('service/body'), [{ name: 'all', children }]);
  expect(Object.values(addresses).map((at) => file.picture.titles[at])).toEqual([
    'Place',
    '...more(w)',
    '...more(w)',
    'Pack',
  ]);
});

test.for(FILES)('in %s, each property that is saved as it is shown leaves every word as it was', ([, text]) => {
  const { picture, formAt } = editing(text);
  const addresses = ['service', ...Object.values(picture.items).flatMap(({ at }) => at ?? [])];
  const values = addresses.flatMap((at) => allProperties(formAt(at).properties)).filter(({ code }) => code);
  const words = (own) => own.match(/\w+/g).filter((word, index, all) => word !== all[index - 1] && word !== 'function');
  expect(values.length).toBeGreaterThan(3);
  for (const { at, code } of values)
    expect(words(editing(text).make({ kind: 'code', at, code }).text), at).toEqual(words(text));
});
