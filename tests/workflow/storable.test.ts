import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assertStorable, decodeValue, encodeValue } from '../../lib/workflow/values/storable.ts';

const roundTrip = (value) => decodeValue(Buffer.from(encodeValue(value)).toString());

test('a value comes back as it was, whether JSON can hold it or not', () => {
  const value = fc.anything({
    key: fc.string().filter((name) => name !== '__proto__'),
    stringUnit: 'binary',
    withBigInt: true,
    withSet: true,
    withSparseArray: true,
    maxDepth: 3,
  });
  const property = fc.property(value, (given) => void expect(roundTrip({ given })).toStrictEqual({ given }));
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.for([undefined, -0, Number.NaN, new Date(5), new Map([[1, 2]]), [undefined], 'half \ud83d', 'two\nlines'])(
  'a field that holds %o comes back exactly, from one line',
  (field) => {
    expect(roundTrip({ field })).toStrictEqual({ field });
    expect(encodeValue({ field })).not.toContain('\n');
  },
);

test('what is large and stands many times is stored once, and a circle is kept', () => {
  const [text, list] = ['x'.repeat(10_000), Array.from({ length: 2000 }, (_, number) => number)];
  for (const shared of [text, list]) {
    const once = encodeValue({ copies: [shared] }).length;
    expect(encodeValue({ copies: Array(100).fill(shared) }).length).toBeLessThan(3 * once);
  }

  const circle = { name: 'circle' };
  circle.self = circle;
  const back = roundTrip(circle);
  expect(back.self).toBe(back);
});

test.for([{ [Symbol('hidden')]: 1 }, { toJSON: () => 1 }, JSON.parse('{"__proto__":1}'), new (class Thing {})()])(
  '%o is refused, and not stored in part',
  (value) => expect(() => assertStorable('It', value)).toThrow('cannot be stored'),
);
