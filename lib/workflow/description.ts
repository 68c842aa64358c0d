// How an activity is written, as the designer needs to know it. Each activity's file has its own description.
import type { PlainSlot, Slot } from './definition/slot.ts';

export const OWN_SHELF = 'Your own';

/** The toolbox's headings. */
export const SHELVES = [
  'Messages',
  'Work',
  OWN_SHELF,
  'Waiting',
  'Order and choice',
  'Faults',
  'Undoing',
  'Saving',
] as const;

export interface Description {
  /** The kind of the activities that it makes, if that is not its own name. */
  readonly kind?: string;
  /** It can open a branch of a pick, or a transition. */
  readonly isTrigger?: boolean;
  /** Its arguments. */
  readonly parts: Group | Entries;
  /** What the toolbox offers of it. */
  readonly tools: readonly Tool[];
  /** Of a state machine or a flowchart: the property of each state or node that holds the links which leave it. */
  readonly linksProperty?: string;
}

export interface Tool {
  readonly title: string;
  readonly shelf: (typeof SHELVES)[number];
  readonly purpose: string;
  /** Code on one line, valid as it stands. The designer lays it out, and gives it a name that is free. */
  readonly template: string | MessageTemplate;
}

/** For an activity that takes a message: its code, and the declaration of its operation. */
export type MessageTemplate = (message: {
  /** As a string literal. */
  readonly operation: string;
  /** As the name of a property. */
  readonly key: string;
  /** Nothing in the service creates instances yet. */
  readonly isFirst: boolean;
}) => { readonly code: string; readonly declaration: string };

/** An argument, or a part of one. */
export type Part = Value | Group | Entries | Inner | Either;

interface Common {
  readonly isOptional?: boolean;
  /** The name of a sibling that it cannot stand beside. */
  readonly unless?: string;
}

export type ValueType =
  | 'text'
  | 'duration'
  | 'number'
  | 'flag'
  | 'code'
  /** The activity's name. */
  | 'name'
  /** The name of another activity. */
  | 'reference'
  /** The name of a state or a node. */
  | 'place'
  /** The name of one of the service's own operations. */
  | 'operation'
  /** Another service, and the name of the operation that is called there. */
  | 'service'
  | 'call'
  /** One of the project's own activities. */
  | 'reusable'
  /** The schema of one field. */
  | 'field'
  /** A key's reader: of the request that finds an instance, of the exchange that gives it the key, or of the instance. */
  | 'requestKey'
  | 'replyKey'
  | 'instanceKey';

export interface Value extends Common {
  readonly is: 'value';
  readonly type: ValueType;
  readonly label: string;
  /** Code that it could be. */
  readonly example: string;
  readonly hint?: string | undefined;
  /** The diagram shows it under the activity's name. */
  readonly isCaption?: boolean;
}

/** An object with known properties or, if `parts` is a list, the arguments of a call. */
export interface Group extends Common {
  readonly is: 'group';
  readonly parts: Readonly<Record<string, Part>> | readonly Part[];
  readonly label?: string | undefined;
}

/** Any number of one thing: in an array, in an object under names of the author's, or in a `z.object()`. */
export interface Entries extends Common {
  readonly is: 'list' | 'map' | 'schema';
  readonly label: string;
  readonly noun: string;
  readonly item: Part;
  /** The code of a new one, unless those come about in another way. */
  readonly template?: string;
  /** The name that a new one gets, and what its name is called. */
  readonly key?: { readonly stem: string; readonly label: string; readonly isPlace?: boolean };
  readonly hint?: string | undefined;
}

/** The place of an activity inside this one. */
export interface Inner extends Common {
  readonly is: 'activity';
  /** A function gets the names and the indexes of the entries that the place lies in. */
  readonly slot: PlainSlot | ((at: { name: string; index: number }) => Slot);
  /** It is written as a function of the builder. */
  readonly takesBuilder?: boolean;
}

/** What can be written in a short way, or in a long one: as an array, or as a call of the builder's `method`. */
export interface Either extends Common {
  readonly is: 'either';
  readonly short: Part;
  readonly long: Part;
  readonly method?: string;
}

export const EMPTY = 'w.sequence()';

export const NAME: Value = value('name', 'Name', "'Name'");

export function value(type: ValueType, label: string, example: string, hint?: string): Value {
  return { is: 'value', type, label, example, hint };
}

export function code(label: string, example: string, hint?: string): Value {
  return value('code', label, example, hint);
}

export function caption(part: Value): Value {
  return { ...part, isCaption: true };
}

export function optional<Some extends Part>(part: Some): Some {
  return { ...part, isOptional: true };
}

export function group(parts: Group['parts'], label?: string): Group {
  return { is: 'group', parts, label };
}

export function inner(slot: Inner['slot']): Inner {
  return { is: 'activity', slot };
}

export function withBuilder(slot: Inner['slot']): Inner {
  return { is: 'activity', slot, takesBuilder: true };
}

export function schema(label: string, hint?: string): Entries {
  const [template, key] = ['z.string()', { stem: 'field', label: 'Name' }];
  return { is: 'schema', label, noun: 'field', item: value('field', 'Type', template), template, key, hint };
}

export function keys(type: `${string}Key` & ValueType, label: string, hint: string): Entries {
  const template = type === 'requestKey' ? '(request) => String(request)' : '({ instanceId }) => instanceId';
  const item = value(type, 'Read from', template);
  return { is: 'map', label, noun: 'key', item, template, key: { stem: 'key', label: 'Key' }, hint };
}

export function tool(title: string, shelf: Tool['shelf'], purpose: string, template: Tool['template']): Tool {
  return { title, shelf, purpose, template };
}
