import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawingOf } from '../../components/diagram/layout.ts';
import { toolsOf } from '../../lib/designer/gestures/tools.ts';
import { Refusal } from '../../lib/designer/refusal.ts';
import { walk } from '../../lib/designer/text/syntax.ts';
import { allProperties, editing } from './editing.ts';
import { FILES } from './files.ts';

const RUNS = Number(process.env.PERDURE_GESTURES ?? 12);
const TEXTS = ["it's", 'a"b', '\\', '`x`', '*/ x /*', "'); process.exit(); ('", '😀 \u2028 é', '$1 $&', '// no'];

/** The picture in reading order, with how deep each thing lies and in what kind of slot. A sequence with no name is no more than its items. */
function rowsOf({ tree, titles, items }) {
  const rows = [];
  const visit = (activity, depth, slot) => {
    const { name, kind, children } = activity;
    const isSeen = items[name] && !(kind === 'group' && titles[name] === 'Sequence');
    if (isSeen) rows.push({ id: name, title: titles[name], depth, slot, isGap: kind === 'gap' });
    const isThrough = !isSeen || kind === 'group';
    const ordered =
      kind === 'pick' || kind === 'parallel' ? children.toSorted((a, b) => a.slot.index - b.slot.index) : children;
    for (const child of ordered)
      visit(child, depth + Number(isSeen === true), isThrough && kind !== 'workflow' ? slot : child.slot.kind);
  };
  visit(tree, 0, 'body');
  return rows;
}

const shapeOf = (rows) =>
  rows
    .filter(({ isGap }) => !isGap)
    .map(
      ({ title, depth }) =>
        `${' '.repeat(depth)}${title.replace(/ ?\d+$|(?<=^body)\(w\)/, '').replace(/\b(flow|inner)\b/g, 'w')}`,
    );
const under = (rows, at) => rows.filter(({ id, isGap }) => !isGap && `${id}/`.startsWith(`${at}/`));
const deeper = (rows, depth) =>
  rows.map((row) => ({ ...row, depth: row.depth - Math.min(...rows.map((own) => own.depth)) + depth }));
const commentsOf = ({ source }, span = { start: 0, end: Infinity }) =>
  source
    .commentsIn(span)
    .map(({ value }) => value.replace(/\s+/g, ' '))
    .sort();

function literalsOf({ source }) {
  const found = [];
  walk(source.program, (node) => void (node.type === 'TemplateElement' && found.push(node.value.cooked)));
  return found;
}

/** Makes one gesture that the numbers choose, and checks what has become of the tree. */
function makeOne(file, [kind, first, second]) {
  const choose = (list, number) => list[number % list.length];
  const { items } = file.picture;
  const rows = rowsOf(file.picture);
  const gap = choose(
    rows.filter(({ isGap }) => isGap),
    second,
  );
  const activity = choose(
    rows.filter(({ isGap }) => !isGap),
    first,
  );
  const tools = toolsOf(file.context).filter(({ title }) => title !== 'Sequence');
  const withAt = (put, left = rows) => left.flatMap((row) => (row === gap ? deeper(put, gap.depth) : row));
  const now = () => rowsOf(file.picture);
  const to = items[gap.id].place;

  if (kind === 'insert' || !activity) {
    const tool = choose(tools, first);
    file.make({ kind: 'insert', tool: tool.id, to });
    const dropped = under(now(), file.focus);
    expect(dropped[0]).toMatchObject({ slot: gap.slot });
    return withAt(dropped);
  }

  const { id: at } = activity;
  const own = under(rows, at);
  const others = rows.filter((row) => !own.includes(row));
  switch (kind) {
    case 'move':
    case 'copy':
      file.make({ kind, at, to });
      if (kind === 'move' && to.at === at) return rows;
      expect(under(now(), file.focus)[0].slot).toBe(gap.slot);
      return withAt(own, kind === 'move' ? others : rows);
    case 'remove':
      file.make({ kind, at });
      return others;
    case 'wrap': {
      const tool = choose(
        tools.filter(({ canWrap }) => canWrap),
        second,
      );
      file.make({ kind, at, tool: tool.id });
      const brought = tool.title === 'Pick' ? [{ title: 'Deadline', depth: activity.depth + 1 }] : [];
      const wrapped = [{ ...activity, title: tool.title }, ...deeper(own, activity.depth + 1), ...brought];
      return rows.flatMap((row) => (row === activity ? wrapped : own.includes(row) ? [] : row));
    }
    case 'connect': {
      const places = Object.values(items).filter(({ is }) => is === 'place');
      if (places.length > 0)
        file.make({ kind, at: choose(places, first).at, to: second % 3 ? choose(places, second).at : undefined });
      return rows;
    }
    default: {
      const texts = allProperties(file.formAt(at).properties).filter(
        ({ type, label }) => type === 'name' || label === 'Limit',
      );
      const [property, text] = [choose(texts, second), choose(TEXTS, first + second)];
      if (!property) return rows;
      file.make({ kind: 'set', at: property.at, text });
      expect(allProperties(file.formAt(at).properties)).toContainEqual(
        expect.objectContaining({ label: property.label, text }),
      );
      return rows.map((row) => (row === activity && property.type === 'name' ? { ...row, title: text } : row));
    }
  }
}

const gestures = fc.array(
  fc.tuple(
    fc.constantFrom('insert', 'insert', 'move', 'move', 'copy', 'remove', 'wrap', 'connect', 'set'),
    fc.nat(999),
    fc.nat(999),
  ),
  { minLength: 8, maxLength: 8 },
);

test.for(FILES)(
  'random gestures on %s give the expected tree, and keep its comments, texts and line ends',
  ([, original]) => {
    let made = 0;
    const holds = (moves) => {
      const file = editing(original);
      for (const move of moves) {
        const before = file.draft;
        let expected = [];
        try {
          expected = makeOne(file, move);
        } catch (error) {
          // A refusal must have its reason in the gesture, and never in what the designer would have written.
          if (error instanceof Refusal && /inside itself|is named|different graphs/.test(error.message)) continue;
          throw Object.assign(error, { message: `${error.message}\n${move}\n${before.source.text}` });
        }
        made++;
        const story = `${move}\n${before.source.text}\n\nbecame\n\n${file.text}`;
        expect(shapeOf(rowsOf(file.picture)), story).toEqual(shapeOf(expected));
        expect(
          drawingOf(file.picture).boxes.map(({ id }) => id),
          story,
        ).toEqual(expect.arrayContaining(Object.keys(file.picture.items)));
        expect(/(?<!\r)\n/.test(file.text) && original.includes('\r\n'), story).toBe(false);

        const [fewer, more] = move[0] === 'remove' ? [file.draft, before] : [before, file.draft];
        for (const read of [commentsOf, literalsOf]) {
          expect(read(more), story).toEqual(expect.arrayContaining(read(fewer)));
          if (move[0] !== 'remove' && move[0] !== 'copy') expect(read(more), story).toHaveLength(read(fewer).length);
        }
      }
    };
    fc.assert(fc.property(gestures, holds), { seed: 22, numRuns: RUNS, endOnFailure: true });
    expect(made).toBeGreaterThan(RUNS * 6);
  },
);
