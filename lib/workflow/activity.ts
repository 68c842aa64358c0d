import type { Client } from 'pg';
import type { z } from 'zod';
import type { Definition } from './definition/definition.ts';
import type { Slot } from './definition/slot.ts';
import type { Node } from './definition/tree.ts';
import type { Frame } from './interpreter/frame.ts';
import type { Verdict } from './interpreter/snapshot.ts';
import type { Operation } from './typing.ts';
import type { FaultInfo } from './values/fault.ts';
import type { Key, KeyParts } from './values/key.ts';

/**
 * A node of a definition's tree. It holds nothing of any instance: the interpreter calls its hooks
 * with the frame of one run.
 *
 * A hook that throws is called again when the instance is resumed, so each calls the author's
 * functions first and changes its frame afterwards.
 */
export interface Activity<State = unknown> {
  readonly kind: string;
  readonly name?: string;
  /** What stands for its kind in the name that it gets if it has none. */
  readonly label?: string;
  /** A few words for the diagram, such as a delay's length. */
  readonly caption?: string;
  /** The author's function that decides its way, for the diagram to quote. */
  readonly condition?: (context: never) => unknown;
  /** Running a slot that is empty completes at once. Unnamed children are numbered in this order. */
  readonly children?: readonly Child[];
  /** The ways between the states of a state machine or the nodes of a flowchart. */
  readonly graph?: Graph;
  /** It needs a save, which a no-persist zone does not allow. */
  readonly saves?: boolean;
  /** Its children run in a no-persist zone. */
  readonly isZone?: boolean;
  /** Its children's steps run at the same time. */
  readonly isParallel?: boolean;
  /** How many of its children are under way at most. */
  readonly concurrency?: number;
  /** It may run a child of its own more than once. */
  readonly repeats?: boolean;
  /** It can open a branch of a pick, or a transition. */
  readonly isTrigger?: boolean;
  /** The names inside it are prefixed with its own, so that it can be used twice. */
  readonly isNamespace?: boolean;
  /** The keys that it gives the instance. */
  readonly initializes?: KeyReaders;
  /** The operation that it calls, whose sensitive fields count too. */
  readonly calls?: Operation;
  /** The variables of the child that it starts, whose sensitive fields count too. */
  readonly childVariables?: z.ZodType;
  /** The schema of a person's answer, whose sensitive fields count too. */
  readonly answer?: z.ZodType;
  /** The author's functions that its local variables come from. */
  readonly locals?: { readonly sources: readonly unknown[]; make(context: never): object };
  /** The author's function that a loop's items come from. */
  readonly items?: (context: never) => Iterable<unknown>;
  /** Its stack says where the author wrote this activity. */
  readonly origin?: Error;
  readonly receiver?: Receiver<State>;
  readonly work?: Work<State>;

  /** The author's mistakes in this activity, found when the definition loads. */
  mistakes?(node: Node): string[];
  /** How it settles the compensable of that name, if it does. A move's plan tells the operator of that. */
  verdictOn?(node: Node, compensable: string): Verdict | undefined;

  start(frame: Frame<State>): void;
  /** What the frame waited for has come. By default the frame completes. */
  wake?(frame: Frame<State>): void;
  /** By default the frame completes too. */
  childCompleted?(frame: Frame<State>, slot: Slot): void;
  /** The last child has ended after `cancelChildren`. By default the frame completes. */
  childrenCancelled?(frame: Frame<State>): void;
  /**
   * Readies the frame to go on at that slot, for an operator's move.
   * The frame may be new, or have no children left. An activity whose start only picks a slot needs no such hook.
   */
  enter?(frame: Frame<State>, slot: Slot): void;
  /** Whether the end of the child in that slot leaves it nothing to do but clean up. A cancel then has not cut it short. */
  endsWith?(frame: Frame<State>, slot: Slot): boolean;
  /** The frame is being cancelled and has no children left. It ends unless this starts a handler, or waits. */
  unwind?(frame: Frame<State>): void;
  /** Whether it handles a fault from below. If so its children are cancelled next. */
  catches?(frame: Frame<State>, fault: FaultInfo): boolean;
}

export type Child = readonly [Slot, Activity | undefined];

export type KeyReaders = Readonly<Record<string, ((input: never) => unknown) | MessageQuery>>;

export type MessagePart = 'request' | 'reply';

/** A key that is read from a message in its SOAP form. `xpath()` makes one. */
export interface MessageQuery {
  readonly query: string;
  readonly namespaces: Readonly<Record<string, string>>;
  /** Reads the first of the messages that has a match. */
  read(definition: Definition, operation: string, messages: Partial<Record<MessagePart, unknown>>): KeyParts;
  problemWith(definition: Definition, operation: string, parts: readonly MessagePart[]): string | undefined;
}

export interface Graph {
  readonly start: string;
  readonly places: readonly string[];
  /** A link's `trigger` is the role of the child that it waits for. */
  readonly links: readonly { from: string; to: string; label?: string; trigger?: string }[];
}

/** How the messages of an operation find their instance. */
export interface Correlation {
  readonly operation: string;
  readonly createsInstance: boolean;
  readonly correlatesOn: KeyReaders;
  /** The keys that the instance gets along with the answer. */
  readonly initializes: KeyReaders;
  keysOf(request: unknown, definition: Definition): Key[];
}

/** How an activity takes messages. */
export interface Receiver<State = unknown> extends Correlation {
  accept(frame: Frame<State>, request: unknown, caller: string | undefined): void;
}

/** The part of a step that the host runs, outside the interpreter. */
export interface Work<State = unknown> {
  readonly timeout: number;
  /** The name of the limit that each attempt needs a permit of. */
  readonly limit?: string;
  /** It runs in the database transaction that will save the instance. */
  readonly isTransaction?: boolean;
  run(frame: Frame<State>, services: StepServices): unknown;
  /** `reads` are those of the attempt's services. */
  succeeded(frame: Frame<State>, result: unknown, reads: Map<string, unknown>): void;
  /** Either arranges another attempt, or throws. */
  failed(frame: Frame<State>, error: unknown): void;
}

export type Severity = 'info' | 'warning' | 'error';

/** What a step gets from its host. */
export interface StepTools<Dependencies = unknown> {
  readonly deps: Dependencies;
  /** Aborts when the step times out or is cancelled, or the instance is terminated. */
  readonly signal: AbortSignal;
  /** The same for every attempt at this step, on any host. Hand it to whatever must not act twice. */
  readonly idempotencyKey: string;
  /** Where people find their tasks, such as `https://perdure.example.com/tasks`. */
  readonly inboxUrl: string;
  /** Adds a record of the author's own to the instance's history. */
  track(name: string, data?: unknown, severity?: Severity): void;
}

/** What the activities that run as steps get from their host. */
export interface StepServices extends StepTools {
  /** Where the attempt notes the variables that it reads, with their values. */
  readonly reads: Map<string, unknown>;
  /** Only a transaction step has one. */
  readonly db: Client | undefined;
  /** Resolves to the reply. Throws a `Fault` when trying again would not help. */
  send(message: OutgoingMessage): Promise<unknown>;
}

export interface OutgoingMessage {
  readonly to: { service: string; operation: string } | { url: string; headers: Record<string, string> };
  readonly declared: Operation;
  readonly request: unknown;
}
