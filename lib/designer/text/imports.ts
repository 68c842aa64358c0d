import { posix } from 'node:path';
import type { ImportDeclaration } from 'oxc-parser';
import { insertItem, listOf, removeItem } from './lists.ts';
import { inserting, replacing, type Source, type Splice } from './source.ts';
import type { Style } from './style.ts';
import { nameOf } from './syntax.ts';
import { Typesetter } from './typesetter.ts';

/** What code in a service may use of Perdure, and gets imported by itself. */
const LIBRARY = [
  'z',
  'dateTime',
  'decimal',
  'int64',
  'binary',
  'sensitive',
  'xml',
  'xpath',
  'Fault',
  'parseDuration',
  'defineActivity',
  'defineComposite',
  'defineContract',
  'needs',
];

/** Imports what an edit has begun to use of Perdure, and drops the imports whose last use it has taken away. */
export function withImportsFollowing(before: Source, after: Source, style: Style): Source {
  const [was, is] = [before.names, after.names];
  const library = importsOf(after).find((own) => localsOf(own).includes('defineService'))?.source.value ?? 'perdure';
  const needed = LIBRARY.filter((name) => is.used.has(name) && !was.used.has(name) && !is.bound.has(name));
  const unused = importsOf(after)
    .flatMap(localsOf)
    .filter((name) => was.used.has(name) && !is.used.has(name));

  const enlarged = needed.reduce((source, name) => withImport(source, style, name, library), after);
  return unused.reduce((source, name) => source.with(removeImport(source, name)), enlarged);
}

/** It goes where it belongs in the alphabet, among the names of its module or among the modules. */
export function withImport(source: Source, style: Style, name: string, module: string): Source {
  const imports = importsOf(source);
  const own = imports.find(
    (each) => each.source.value === module && each.importKind !== 'type' && listOf(source, each),
  );
  const list = own && listOf(source, own);
  if (list) {
    const later = list.items.findIndex(
      (item) =>
        source
          .slice(item)
          .replace(/^type /, '')
          .localeCompare(name) > 0,
    );
    const splices = insertItem(source, style, list, later < 0 ? list.items.length : later, name);
    return new Typesetter(style).apply(source, splices);
  }

  const statement = `import { ${name} } from ${style.quote(module)}${style.semicolon}`;
  const earlier = imports.findLast(({ source: { value } }) => !value.startsWith('.') || value < module) ?? imports[0];
  const start = source.program.body[0]?.start ?? source.text.length;
  return source.with([
    earlier
      ? inserting(source.lineAt(earlier.end).end, style.lineEnd + statement)
      : inserting(start, statement + style.lineEnd),
  ]);
}

/** How the file `from` names the file `to` in an import: with the extension that its other imports have. */
export function moduleOf(source: Source, from: string, to: string): string {
  const path = posix.relative(posix.dirname(from), to).replace(/^(?!\.\.\/)/, './');
  const sample = importsOf(source).find((own) => own.source.value.startsWith('.'))?.source.value ?? '.ts';
  if (/\.[cm]?ts$/.test(sample)) return path;
  return /\.[cm]?js$/.test(sample) ? path.replace(/ts$/, 'js') : path.replace(/\.ts$/, '');
}

/** The name that the file has imported an export of another file under. */
export function localNameOf(source: Source, from: string, to: string, exported: string): string | undefined {
  const stem = (path: string): string => path.replace(/\.[cm]?[jt]s$/, '');
  return importsOf(source)
    .filter((own) => stem(posix.join(posix.dirname(from), own.source.value)) === stem(to))
    .flatMap(({ specifiers }) => specifiers)
    .find((own) => own.type === 'ImportSpecifier' && nameOf(own.imported) === exported)?.local.name;
}

export function importsOf({ program }: Source): ImportDeclaration[] {
  return program.body.filter((statement) => statement.type === 'ImportDeclaration');
}

function localsOf({ specifiers }: ImportDeclaration): string[] {
  return specifiers.map(({ local }) => local.name);
}

function removeImport(source: Source, name: string): Splice[] {
  const own = importsOf(source).find((each) => localsOf(each).includes(name));
  if (!own) return [];
  if (own.specifiers.length > 1) {
    const list = listOf(source, own);
    const index = list?.items.findIndex((item) => 'local' in item && nameOf(item.local) === name) ?? -1;
    return list ? removeItem(source, list, index) : [];
  }
  const lineEnd = source.text.indexOf('\n', own.end);
  const hasOwnLines = lineEnd >= 0 && source.startsLine(own.start) && source.endsLine(own.end);
  return [replacing({ start: own.start, end: hasOwnLines ? lineEnd + 1 : own.end }, '')];
}
