import { applyGesture } from '../../lib/designer/gestures/apply.ts';
import { definedIn } from '../../lib/designer/model/catalogue.ts';
import { Draft } from '../../lib/designer/model/draft.ts';
import { Source } from '../../lib/designer/text/source.ts';
import { Forms } from '../../lib/designer/view/form.ts';
import { pictureOf } from '../../lib/designer/view/picture.ts';

/** A service's file under the designer's hands, with no disk and no host. Things are found by what the page calls them. */
export function editing(text: string, { others = {}, outlines = {} } = {}) {
  const file = {
    draft: new Draft(new Source(text), 0),
    focus: undefined,
    get text() {
      return file.draft.source.text;
    },
    get context() {
      const sources = [
        ['service.ts', file.draft.source],
        ...Object.entries(others).map(([name, own]) => [name, new Source(own)]),
      ];
      const all = sources.flatMap(([name, source]) => definedIn(name, source));
      return {
        file: 'service.ts',
        services: all.filter(({ definer }) => definer === 'defineService'),
        activities: all.filter(({ definer }) => definer !== 'defineService'),
        outlineOf: ({ name }) => outlines[name],
      };
    },
    get picture() {
      return pictureOf(file.draft, file.context);
    },
    make(gesture) {
      Object.assign(file, applyGesture(file.draft, gesture, file.context));
      return file;
    },
    at(title: string) {
      const { items, titles } = file.picture;
      const found = Object.entries(items).find(([id]) => titles[id] === title || id.endsWith(`[${title}]`));
      return found[1].at;
    },
    gap: (label: string) => Object.values(file.picture.items).find((item) => item.label === label).place,
    drop: (tool: string, label: string) => file.make({ kind: 'insert', tool, to: file.gap(label) }),
    formAt: (at: string) => new Forms(file.draft, file.context, outlines.Order).of(at),
    form: (title = undefined) => file.formAt(title ? file.at(title) : 'service'),
    property: (title, label) => allProperties(file.form(title).properties).find((own) => own.label === label),
    set: (title, label, value) => file.make({ kind: 'set', at: file.property(title, label).at, text: value }),
    code: (title, label, code) => file.make({ kind: 'code', at: file.property(title, label).at, code }),
  };
  return file;
}

export function allProperties(properties) {
  return properties.flatMap((own) => [
    own,
    ...allProperties(own.properties ?? own.entries?.flatMap((entry) => entry.properties) ?? []),
  ]);
}

/** A small service around these lines of its body. */
export function serviceWith(...lines: string[]) {
  return [
    "import { defineService, z } from 'perdure';",
    '',
    'export const order = defineService({',
    "  name: 'Order',",
    '  operations: {',
    '    Place: { request: z.object({ id: z.string() }) },',
    '  },',
    '  body: (w) =>',
    '    w.sequence(',
    "      w.receive('Place', { createsInstance: true }),",
    ...lines.map((line) => line && `      ${line}`),
    '    ),',
    '});',
    '',
  ].join('\n');
}
