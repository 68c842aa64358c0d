import type { Definition } from '../definition/definition.ts';
import { type Outline, outlineOf } from '../definition/outline.ts';
import { readStoredOutline } from '../definition/stored-outline.ts';
import { standIn } from '../values/sensitive.ts';

/** All of a definition that its saved instances depend on. It is plain JSON. A shape of 0.1.0 has only its outline. */
export interface Shape {
  readonly outline: Outline;
  /** For each activity that has local variables, a text that changes whenever those might. */
  readonly locals?: Readonly<Record<string, string>>;
  /** A text that changes when a key is given or used elsewhere. */
  readonly keys?: string;
}

/** `digest` keeps the author's code out of it. */
export function shapeOf(definition: Definition, digest: (text: string) => string): Shape {
  const locals = definition.nodes.flatMap(({ name, activity: { locals } }) =>
    locals ? [[name, digest(JSON.stringify([locals.sources.map(String), sampleOf(locals.make)]))] as const] : [],
  );
  const keys = definition.nodes.flatMap(({ activity: { name, kind, receiver, initializes = {} } }) => {
    const uses = [Object.keys(initializes), Object.keys(receiver?.correlatesOn ?? {})];
    return uses.flat().length > 0 ? [[name ?? receiver?.operation ?? kind, ...uses]] : [];
  });
  const outline = { ...outlineOf(definition), conditions: undefined };
  return { outline, locals: Object.fromEntries(locals), keys: digest(JSON.stringify(keys)) };
}

/** A shape as a store has kept it. */
export function readShape(content: string): Shape {
  const shape: Shape = JSON.parse(content);
  return { ...shape, outline: readStoredOutline(shape.outline) };
}

/** The names and types of what a function makes. Its text alone does not tell, if it uses values from around it. */
function sampleOf(make: (context: never) => object): string[] {
  try {
    return Object.entries(make(standIn() as never)).map(([name, value]) => `${name} ${typeof value}`);
  } catch {
    return [];
  }
}
