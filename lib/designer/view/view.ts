// What the designer's page asks, and what it gets.
import type { ActivityOutline, Outline } from '../../workflow/definition/outline.ts';
import type { ValueType } from '../../workflow/description.ts';
import type { Place } from '../gestures/gesture.ts';
import type { ToolView } from '../gestures/tools.ts';
import type { Field } from '../model/field-types.ts';

export interface View {
  readonly services: readonly { id: string; label: string }[];
  /** The config's, each as `site/application`. */
  readonly applications: readonly string[];
  /** Absent while the project has no service, or not the one that was asked for. */
  readonly open?: OpenService;
}

export interface OpenService {
  readonly id: string;
  readonly file: string;
  /** A hash of the file's bytes. An edit must name the one that it was made on. */
  readonly revision: string;
  /** Left out if the page has this revision already. */
  readonly document?: Document;
  readonly tools: readonly ToolView[];
  /** The address of what is selected, or the id of a gap. */
  readonly selected: string;
  readonly form?: Form;
  readonly status: Status;
}

export interface Document {
  readonly text: string;
  readonly indent: string;
  readonly lineEnd: string;
  /** Why it cannot be edited. There is then no picture. */
  readonly problem?: string;
  readonly picture?: Picture;
}

export interface Picture {
  /** Its activities are named by their addresses, and have gaps between them. */
  readonly tree: ActivityOutline;
  readonly titles: Readonly<Record<string, string>>;
  /** By the id of its box. */
  readonly items: Readonly<Record<string, Item>>;
}

export type Item = BoxItem | GapItem;

/** An activity or, as a `place`, a state or a node. */
export interface BoxItem {
  readonly is: 'activity' | 'place';
  readonly at: string;
  /** Where it is written in the file. */
  readonly span: readonly [start: number, end: number];
  /** The entry to shift, to move it up or down among its like. */
  readonly entry?: string | undefined;
}

export interface GapItem {
  readonly is: 'gap';
  readonly place: Place;
  readonly label: string;
  readonly takesOnlyTriggers: boolean;
}

export interface Form {
  readonly title: string;
  readonly purpose?: string | undefined;
  readonly properties: readonly Property[];
  /** By what stands before the dot, such as `vars`. */
  readonly completions: Readonly<Record<string, readonly string[]>>;
}

export type Property = ValueProperty | GroupProperty | EntriesProperty;

export interface Labelled {
  readonly at: string;
  readonly label: string;
  readonly hint?: string | undefined;
}

export interface Choice {
  readonly label: string;
  readonly value: string;
}

export interface ValueProperty extends Labelled {
  readonly is: 'value';
  readonly type: ValueType;
  readonly example: string;
  /** Empty if it is not written. */
  readonly code: string;
  /** What a plain control shows. Absent if only code can show it. */
  readonly text?: string | undefined;
  readonly field?: Field | undefined;
  readonly choices?: readonly Choice[] | undefined;
}

export interface GroupProperty extends Labelled {
  readonly is: 'group';
  readonly properties: readonly Property[];
}

export interface EntriesProperty extends Labelled {
  readonly is: 'list' | 'map' | 'schema';
  readonly noun: string;
  readonly keyLabel: string | undefined;
  readonly canAdd: boolean;
  /** Of keys: the name that a new one should get, the names that there are, and the readers to choose from. */
  readonly keys?: { suggested: string; names: readonly string[]; readers: readonly Choice[] } | undefined;
  readonly entries: readonly { at: string; key: string | undefined; properties: readonly Property[] }[];
}

export interface Status {
  /** `unlisted` is a service that the config does not have. */
  readonly state: 'loading' | 'loaded' | 'failed' | 'stranded' | 'unlisted';
  readonly mistakes: readonly Mistake[];
  readonly typeCheck: 'running' | 'done' | 'absent';
  /** Of the service that the host runs, if that is this one. */
  readonly running?: {
    readonly name: string;
    readonly operations: Outline['operations'];
    /** By the name that instances know an activity by, its address. */
    readonly addresses: Readonly<Record<string, string>>;
  };
}

export interface Mistake {
  readonly text: string;
  /** The address of its activity. */
  readonly at?: string | undefined;
  readonly line?: number | undefined;
}
