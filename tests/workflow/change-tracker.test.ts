import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChangeTracker, LONG_LIST } from '../../lib/workflow/values/change-tracker.ts';
import { decodeValue, encodeValue } from '../../lib/workflow/values/storable.ts';

const IMMUTABLE = new Set(['vars']);
const THOROUGH = { isThorough: true };

function readBack(whole, changes) {
  const value = decodeValue(whole);
  const tracker = new ChangeTracker(value, IMMUTABLE);
  tracker.apply(changes);
  return { value, tracker };
}

const isContainer = (value) => Array.isArray(value) || value?.constructor === Object;

function objectsIn(value, found = new Set()) {
  if (typeof value !== 'object' || value === null || found.has(value)) return found;
  found.add(value);
  const parts = value instanceof Map || value instanceof Set ? [...value.entries()].flat() : Object.values(value);
  for (const part of parts) objectsIn(part, found);
  return found;
}

const NEW_VALUES = [
  ...[0, -0, 1.5, Number.NaN, '', 'a', 'line\nbreak\u001f\0', '\ud83d', 7n, true, null, undefined].map((v) => () => v),
  () => [],
  () => ({}),
  () => [{ n: 1 }, { n: 2 }],
  () => ({ b: 1, a: [2] }),
  () => new Date(5),
  () => Buffer.from('bytes'),
  () => new Map([[{ key: 1 }, [1]]]),
  () => new Set(['x', {}]),
];

/** Each does to `target` what a step or the interpreter might. `other` is any object that the state has, or once had. */
const EDITS = [
  (target, place, value) => Object.assign(target, { [place]: value }),
  (target, place, _value, other) => Object.assign(target, { [place]: other }),
  (target, place, value, other) => Object.assign(target, { [place]: { other, value, was: target[place] } }),
  (target, place, value) => replace(target, place, (was) => (Array.isArray(was) ? [...was, value] : { ...was, value })),
  (target, place, value) => replace(target, place, (was) => (Array.isArray(was) ? [value, ...was] : { value, ...was })),
  (target, place) => replace(target, place, (was) => (Array.isArray(was) ? was.slice(1) : { ...was })),
  (target, place) => (Array.isArray(target) ? target.splice(place, 1) : delete target[place]),
  (target) => Array.isArray(target) && target.reverse(),
  (_target, _place, value, other) => {
    if (other instanceof Date) other.setTime(other.getTime() + 1);
    if (other instanceof Map) other.set(other.size, value);
    if (other instanceof Set) other.add(value);
    if (other instanceof Buffer) other[0]++;
  },
];

function replace(target, place, copy) {
  if (isContainer(target[place])) target[place] = copy(target[place]);
}

test('a value and its changes read back as the same value, with its order of fields and its shared objects', () => {
  const edit = fc.tuple(...Array(5).fill(fc.nat(1000)));
  const save = fc.record({ edits: fc.array(edit, { maxLength: 6 }), reloads: fc.boolean() });
  fc.assert(
    fc.property(fc.array(save, { minLength: 1, maxLength: 15, size: 'max' }), (saves) => {
      let value = { vars: { list: [{ n: 0 }], order: { lines: [] } } };
      let tracker = new ChangeTracker(value, IMMUTABLE);
      let everSeen = new Set();
      const [whole, changes] = [encodeValue(value), []];

      for (const { edits, reloads } of saves) {
        for (const [kind, targetAt, placeAt, valueAt, otherAt] of edits) {
          const pick = (among, at) => among[at % among.length];
          const objects = [...objectsIn(value.vars)];
          for (const object of objects) everSeen.add(object);
          const target = pick(objects.filter(isContainer), targetAt);
          const place = Array.isArray(target)
            ? placeAt % (target.length + 1)
            : pick([...Object.keys(target), 'x', '3'], placeAt);
          pick(EDITS, kind)(target, place, pick(NEW_VALUES, valueAt)(), pick([...everSeen], otherAt));
        }
        changes.push(tracker.changeTo(value, THOROUGH));
        const read = readBack(whole, changes);
        // This text shows which objects are one and the same.
        expect(encodeValue(read.value)).toBe(encodeValue(value));
        if (reloads) [value, tracker, everSeen] = [read.value, read.tracker, new Set()];
      }
    }),
    { seed: 24, numRuns: 1000 },
  );
});

test('adding to a long list writes only the new item, however long the list is', () => {
  let value = { vars: { results: Array.from({ length: 5 * LONG_LIST }, (_, n) => ({ n })) } };
  const [whole, tracker] = [encodeValue(value), new ChangeTracker(value, IMMUTABLE)];
  const changes = Array.from({ length: 3 }, (_, n) => {
    value = { vars: { results: [...value.vars.results, { n }] } };
    return tracker.changeTo(value, { isThorough: false });
  });

  expect(Math.max(...changes.map(({ length }) => length))).toBeLessThan(80);
  expect(readBack(whole, changes).value).toEqual(value);
});

test('an item of a long list that was changed in place is written by the next thorough comparison', () => {
  const value = { vars: { lines: Array.from({ length: LONG_LIST + 1 }, () => ({ total: 0 })) } };
  const [whole, tracker] = [encodeValue(value), new ChangeTracker(value, IMMUTABLE)];
  value.vars.lines[500].total = 9;
  const changes = [tracker.changeTo(value, { isThorough: false }), tracker.changeTo(value, THOROUGH)];

  expect(readBack(whole, changes).value.vars.lines[500]).toEqual({ total: 9 });
});

test('a change whose predecessor is missing is refused', () => {
  const value = { vars: { list: [] } };
  const [whole, tracker] = [encodeValue(value), new ChangeTracker(value, IMMUTABLE)];
  const changes = [1, 2].map((n) => value.vars.list.push({ n }) && tracker.changeTo(value, THOROUGH));

  expect(() => readBack(whole, changes.slice(1))).toThrow('does not follow');
});

test('it gives a change up that would be too long, without looking at the rest', () => {
  const tracker = new ChangeTracker({ vars: {} }, IMMUTABLE);
  const lines = [...Array.from({ length: 100 }, (_, n) => ({ n })), { unstorable: () => {} }];

  expect(tracker.changeTo({ vars: { lines } }, { isThorough: true, longest: 200 })).toBeUndefined();
});
