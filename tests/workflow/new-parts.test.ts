import fc from 'fast-check';
import { z } from 'perdure';
import { expect, test } from 'vitest';
import { fitsInPlaceOf, newPartsOf } from '../../lib/workflow/values/new-parts.ts';
import { isStorable } from '../../lib/workflow/values/storable.ts';

const line = z.object({ n: z.number() });
const LINES = Array.from({ length: 150 }, (_, n) => ({ n }));
const isUnique = (lines) => new Set(lines.map((own) => own?.n)).size === lines.length;
const LISTS = [
  z.array(line),
  z.array(line).default([]),
  z.array(line).max(151).optional(),
  z.array(line).refine(isUnique),
];

test('checking only what is new in a value gives what checking all of it would', () => {
  const item = fc.constantFrom({ n: 7 }, { n: 1000 }, { n: 'text' }, { n: 1, extra: () => {} }, undefined, null);
  const edits = fc.array(fc.tuple(fc.nat(152), fc.nat(1), item), { maxLength: 3 });
  const others = fc.constantFrom({}, { total: 2 }, { total: 'two' }, { total: undefined }, { stray: Symbol('stray') });
  const objectOf = fc.constantFrom(z.object, z.strictObject, (shape) =>
    z.object(shape).refine(({ total }) => total === 1),
  );

  fc.assert(
    fc.property(fc.constantFrom(...LISTS), objectOf, edits, others, (list, object, edits, others) => {
      const schema = object({ lines: list, total: z.number() });
      const replaced = { lines: LINES, total: 1 };
      const lines = edits.reduce((own, [at, removes, item]) => own.toSpliced(at, removes, item), LINES);
      const value = { ...replaced, lines, ...others };

      expect(fitsInPlaceOf(schema, value, replaced)).toBe(schema.safeEncode(value).success);
      expect(newPartsOf(value, replaced).every(isStorable)).toBe(isStorable(value));
    }),
    { seed: 24, numRuns: 400 },
  );
});
