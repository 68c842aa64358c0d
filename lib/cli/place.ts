import { relative } from 'node:path';

/** A frame of a stack, or the line of its own on which a syntax error says where it is. */
const PLACE = /^ +(?:at (?:.*?\()?(?:async )?)?((?:\/|[A-Z]:\\).+?\.[cm]?ts):(\d+):\d+\)?$/gm;

/** The file and line of the author's that a stack leads to. */
export function placeIn(stack = ''): string | undefined {
  const [, file, line] = [...stack.matchAll(PLACE)].find(([, path = '']) => !path.includes('node_modules')) ?? [];
  return file && `${relative('', file)}:${line}`;
}
