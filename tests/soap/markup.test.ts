import fc from 'fast-check';
import { expect, test } from 'vitest';
import { element, NAMESPACES } from '../../lib/soap/element.ts';
import { writeXml } from '../../lib/soap/markup.ts';
import { parseXml } from '../../lib/soap/parsing.ts';

const text = fc.string({ unit: fc.constantFrom(...'a <>&"\'\t\r\n]ë😀') });
const name = fc.record({
  namespace: fc.constantFrom('', 'urn:a', 'urn:b?x="1"&y', NAMESPACES.s, NAMESPACES.i),
  name: fc.constantFrom('a', 'b'),
});
const attributes = fc.dictionary(fc.constantFrom('name', 'i:nil', 's:actor', 'xml:lang'), text);
const { tree } = fc.letrec((inner) => ({
  tree: fc
    .tuple(name, attributes, fc.oneof({ maxDepth: 4 }, text, fc.array(inner('tree'), { maxLength: 3 })))
    .map((parts) => element(...parts)),
}));

const withoutDeclarations = (node) => ({
  ...node,
  attributes: Object.fromEntries(Object.entries(node.attributes).filter(([name]) => !name.startsWith('xmlns'))),
  children: node.children.map(withoutDeclarations),
});

test('whatever is written is read back with the same names, attributes and text', () => {
  fc.assert(
    fc.property(tree, (written) => {
      expect(withoutDeclarations(parseXml(Buffer.from(writeXml(written)), 'It'))).toEqual(written);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a character that XML cannot hold is replaced', () => {
  const written = writeXml(element('s:Body', { name: '\0' }, '\x1B\uFFFF\uD800'));
  expect(parseXml(Buffer.from(written), 'It')).toMatchObject({ attributes: { name: '�' }, text: '���' });
});
