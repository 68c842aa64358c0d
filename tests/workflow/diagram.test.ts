import { expect, test } from 'vitest';
import { drawingOf } from '../../components/diagram/layout.ts';
import { shapeOf } from '../../lib/workflow/change/shape.ts';
import { flattenOutline, outlineOf } from '../../lib/workflow/definition/outline.ts';
import { readStoredOutline } from '../../lib/workflow/definition/stored-outline.ts';
import { CASES } from './cases/index.ts';
import { serviceOf } from './three-ways.ts';

const INVISIBLE = ['workflow', 'sequence', 'settlement'];

test('the diagram of every case shows each of its activities once, in boxes that lie apart or inside a container, joined by arrows that cross none', () => {
  for (const { name, tree } of CASES) {
    const outline = outlineOf(serviceOf(tree).definition).tree;
    const { boxes, arrows } = drawingOf({ tree: outline });
    const shown = flattenOutline(outline).filter(({ kind }) => !INVISIBLE.includes(kind));
    expect(boxes.flatMap(({ activities }) => activities).sort(), name).toEqual(
      shown.map((activity) => activity.name).sort(),
    );

    const holds = (a, b) =>
      a.isOpen && a.x < b.x && a.y < b.y && b.x + b.width < a.x + a.width && b.y + b.height < a.y + a.height;
    const overlap = (a, b) =>
      a !== b && a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    expect(
      boxes.filter((a) => boxes.some((b) => overlap(a, b) && !holds(a, b) && !holds(b, a))),
      name,
    ).toEqual([]);
    const touches = (id, { x, y }) =>
      boxes.some(
        (box) => box.id === id && x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height,
      );
    const crosses = (a, b, box) =>
      !box.isOpen &&
      Math.max(a.x, b.x) > box.x &&
      Math.min(a.x, b.x) < box.x + box.width &&
      Math.max(a.y, b.y) > box.y &&
      Math.min(a.y, b.y) < box.y + box.height;
    const isClean = ({ from, to, points }) =>
      touches(from, points[0]) &&
      touches(to, points.at(-1)) &&
      points.slice(1).every((point, index) => !boxes.some((box) => crosses(points[index], point, box)));
    expect(
      arrows.filter((arrow) => !isClean(arrow)),
      name,
    ).toEqual([]);
  }
});

test('a loop is a container with its condition and a way back, and folds to one box', () => {
  const loopOn = (condition) => serviceOf((w, t) => w.named('Rounds', w.while(condition, t.log('a')))).definition;
  const definition = loopOn(({ vars }) => vars.n < 3);
  const outline = outlineOf(definition);
  const { boxes, arrows } = drawingOf(outline);
  expect(boxes.find(({ id }) => id === 'Rounds')).toMatchObject({ isOpen: true, caption: 'vars.n < 3' });
  expect(arrows).toContainEqual(expect.objectContaining({ from: 'Rounds (out)', to: 'Rounds (in)' }));

  const folded = drawingOf(outline, ['Rounds']).boxes.filter(({ activities }) => activities.includes('a'));
  expect(folded).toMatchObject([{ id: 'Rounds', isFolded: true }]);
  // An edit of a condition must not make hosts strangers to each other's states.
  expect(
    shapeOf(
      loopOn(() => false),
      String,
    ),
  ).toEqual(shapeOf(definition, String));
});

test('an outline that 0.1.0 published, with only its roles, gets the slots that its activities have', () => {
  for (const { name, tree } of CASES) {
    const outline = outlineOf(serviceOf(tree).definition);
    const stored = JSON.parse(JSON.stringify(outline, (key, value) => (key === 'slot' ? undefined : value)));
    const slotsOf = (root) => flattenOutline(root).map(({ slot }) => slot);
    expect(slotsOf(readStoredOutline(stored).tree), name).toEqual(slotsOf(outline.tree));
  }
});

test('a condition is quoted with its imports as they were written, and not as the loader has rewritten them', () => {
  const loaded = '({ vars }) => (0, _rules.isLarge)(vars._own.n) > _rules.LIMIT && vars.file === "_a.txt"';
  const condition = Object.assign(() => true, { toString: () => loaded });
  const { definition } = serviceOf((w) => w.named('Large?', w.if(condition, w.sequence())));
  expect(outlineOf(definition).conditions['Large?']).toBe('isLarge(vars._own.n) > LIMIT && vars.file === "_a.txt"');
});
