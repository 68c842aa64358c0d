import { z } from 'zod';
import { FAULT_POLICIES } from '../workflow/interpreter/environment.ts';
import { formatDuration, parseDuration } from '../workflow/values/duration.ts';
import { SCOPE_KINDS, type ScopeKind } from './scope.ts';

export const LEVELS = ['off', 'errors', 'health', 'end-to-end', 'troubleshooting'] as const;

export type Level = (typeof LEVELS)[number];

export const SECTIONS = ['Persistence', 'Host management', 'Monitoring', 'Throttling', 'Retention', 'Access'] as const;

/** One setting: how it is checked, and all that the form, the API and the manual say of it. */
export interface Setting<Value = unknown> {
  readonly label: string;
  readonly section: (typeof SECTIONS)[number];
  readonly help: string;
  /** Takes a value as people type it, and gives the spelling that is stored. */
  readonly schema: z.ZodType<Value>;
  readonly fallback: Value;
  readonly scopes: readonly ScopeKind[];
  /** The values to choose from, each with what it means. Without it the value is typed. */
  readonly choices?: readonly (readonly [value: Value, label: string, meaning?: string])[];
  /** What the operator is told before confirming a value, if anything. */
  warning?(value: Value): string | false;
}

function word(typed: unknown): unknown {
  return typeof typed === 'string' ? typed.trim().toLowerCase() : typed;
}

function oneOf<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  return z.preprocess((typed) => String(word(typed)).replace(/[ _]/g, '-'), z.enum(values));
}

const onOrOff: z.ZodType<boolean> = z.union(
  [z.boolean(), z.preprocess(word, z.stringbool())],
  'Expected true or false',
);

export function duration(limits: { least?: string; most?: string; endless?: string } = {}): z.ZodType<string> {
  const { least = '0s', most = '100 years', endless } = limits;
  return z.union([z.string(), z.number()], 'Expected a duration such as 90s').transform((typed, context) => {
    if (endless !== undefined && word(typed) === endless) return endless;
    try {
      const length = parseDuration(String(typed));
      if (length >= parseDuration(least) && length <= parseDuration(most)) return formatDuration(length);
      context.addIssue(`It must lie between ${least} and ${most}`);
    } catch (error) {
      context.addIssue(`${(error as Error).message}${endless ? ` For no limit, write ${endless}.` : ''}`);
    }
    return z.NEVER;
  });
}

/** An age past which data is removed for good. People think of it in days and months, so 30 and 6m are not taken as 30s and 6 min. */
export const age: z.ZodType<string> = z
  .union([z.string(), z.number()], 'Expected a duration such as 90 days')
  .refine((typed) => !(Number(String(typed).replace(',', '.')) > 0), 'Give its unit too, as in 30 days')
  .refine(
    (typed) => !/^\s*\d{1,2} ?m\s*$/i.test(String(typed)),
    'Its m could be minutes or months. Write 6 min or 6 months',
  )
  .pipe(duration({ endless: 'forever' }) as z.ZodType<string, string | number>)
  .transform((spelling) => spelling.replace(/^(\d+)m$/, '$1 min'));

function count(least: number, most: number): z.ZodType<number> {
  const grouped = /^\d{1,3}([, _]\d{3})+$|^\d+$/;
  const read = (typed: unknown): unknown =>
    typeof typed === 'string' && grouped.test(typed.trim()) ? Number(typed.replace(/\D/g, '')) : typed;
  return z.preprocess(
    read,
    z
      .int(`Expected a whole number from ${least.toLocaleString('en')} to ${most.toLocaleString('en')}`)
      .min(least)
      .max(most),
  );
}

const names: z.ZodType<string[]> = z.preprocess(
  (typed) => (typeof typed === 'string' ? typed.split(/[\s,;]+/).filter(Boolean) : typed),
  z.array(z.string().regex(/^[\p{L}\p{N}_$]+$/u, 'Expected names of variables')).max(32),
);

const NOT_PER_SERVER: readonly ScopeKind[] = ['farm', 'site', 'app', 'service'];
const PER_HOST: readonly ScopeKind[] = ['farm', 'server'];
const ON_OR_OFF = [
  [true, 'On'],
  [false, 'Off'],
] as const;

function setting<Value>(
  schema: z.ZodType<Value>,
  fallback: NoInfer<Value>,
  description: Omit<Setting<NoInfer<Value>>, 'schema' | 'fallback' | 'scopes'> & { scopes?: readonly ScopeKind[] },
): Setting<Value> {
  return { schema, fallback, scopes: SCOPE_KINDS, ...description };
}

export const SETTINGS = {
  persistence: setting(onOrOff, true, {
    label: 'Persistence',
    section: 'Persistence',
    help: 'Whether new instances are saved to the database. An instance keeps the choice that it started with.',
    choices: ON_OR_OFF,
    warning: (isOn) =>
      !isOn &&
      'New instances will live in the memory of one host. They are never unloaded, they end with that process, and their follow-up calls must reach that same host.',
  }),
  idleUnload: setting(duration({ endless: 'never' }), '60s', {
    label: 'Unload idle instances after',
    section: 'Persistence',
    help: 'This only frees memory: the instance is already saved. 0s unloads at once, never keeps it loaded.',
  }),
  running: setting(onOrOff, true, {
    label: 'Application state',
    section: 'Host management',
    help: 'While stopped, callers get 503 and timers wait. Nothing is lost.',
    scopes: ['farm', 'server', 'site', 'app'],
    choices: [
      [true, 'Running'],
      [false, 'Stopped'],
    ],
    warning: (isRunning) =>
      !isRunning && 'The services that it affects will answer with 503, and fire no timer, until it is started again.',
  }),
  currentVersion: setting(
    z.union([oneOf(['newest']), count(1, 2 ** 31 - 1)], 'Expected newest or a version number'),
    'newest',
    {
      label: 'Current version',
      section: 'Host management',
      help: 'The version that new instances take: newest, or a number to roll back. Others finish on their own.',
      scopes: ['service'],
    },
  ),
  onUnhandledFault: setting(oneOf(FAULT_POLICIES), 'suspend', {
    label: 'On an unhandled fault',
    section: 'Host management',
    help: 'What happens to an instance when nothing catches a fault.',
    choices: [
      ['suspend', 'Suspend', 'It stops at the failed step, which runs again on resume.'],
      ['cancel', 'Cancel', 'Its cancellation handlers and compensation run, and it ends.'],
      ['terminate', 'Terminate', 'It ends at once. No handler runs.'],
    ],
    warning: (policy) => policy !== 'suspend' && 'An instance with an unhandled fault will end, and cannot be resumed.',
  }),
  timerPoll: setting(duration({ least: '100ms', most: '1h' }), '1s', {
    label: 'Look for due timers every',
    section: 'Host management',
    help: 'A timer that a host knows of fires on time, without waiting for this.',
    scopes: PER_HOST,
  }),
  lease: setting(duration({ least: '2s', most: '1h' }), '10s', {
    label: 'Lease',
    section: 'Host management',
    help: 'How long a silent host keeps the instances that it is running before others take over.',
    scopes: PER_HOST,
  }),
  monitoring: setting(oneOf(LEVELS), 'health', {
    label: 'Monitoring level',
    section: 'Monitoring',
    help: 'Each level adds to the one before.',
    choices: [
      ['off', 'Off', 'Nothing is recorded.'],
      ['errors', 'Errors', 'Faults, failed and refused calls, warnings, throttle hits.'],
      ['health', 'Health', "Instance lifecycle, completed calls, finished activities, authors' own records."],
      ['end-to-end', 'End to end', 'Messages received and sent, tied into traces. Idle, unload and load.'],
      ['troubleshooting', 'Troubleshooting', 'Each start and wait, variable changes, message bodies.'],
    ],
  }),
  trackedVariables: setting(names, [], {
    label: 'Tracked variables',
    section: 'Monitoring',
    help: "Their values are kept with each save's records from health on, and events can be searched by them.",
    scopes: ['service'],
  }),
  maxConcurrentCalls: setting(count(1, 1_000_000), 512, {
    label: 'Concurrent calls',
    section: 'Throttling',
    help: 'For each service on each host. Further calls queue.',
  }),
  maxQueuedCalls: setting(count(0, 1_000_000), 2048, {
    label: 'Queued calls',
    section: 'Throttling',
    help: 'For each service on each host. When the queue is full, callers get 429.',
  }),
  maxRunningInstances: setting(count(1, 1_000_000), 2048, {
    label: 'Running instances',
    section: 'Throttling',
    help: 'For each service on each host: those that run after a reply or a timer. Further ones wait in the database.',
  }),
  maxLoadedInstances: setting(count(1, 100_000_000), 20_000, {
    label: 'Instances in memory',
    section: 'Throttling',
    help: 'For each service on each host. The longest idle are unloaded first, and no more than this run. With persistence off, a start beyond it gets 429.',
  }),
  maxMessageKiB: setting(count(1, 16_384), 4096, {
    label: 'Largest message, in KiB',
    section: 'Throttling',
    help: 'A larger one gets 413.',
  }),
  databaseConnections: setting(count(7, 200), 20, {
    label: 'Database connections',
    section: 'Throttling',
    help: 'The most that each host opens, to both databases together. If the server allows fewer, the host makes do.',
    scopes: PER_HOST,
  }),
  keepCompleted: setting(age, 'forever', {
    label: 'Keep finished instances for',
    section: 'Retention',
    help: 'Counted from the end. Unfinished instances are never removed.',
    warning: (length) =>
      length !== 'forever' && `Instances that ended more than ${length} ago are removed within seconds, and for good.`,
    scopes: NOT_PER_SERVER,
  }),
  keepTracking: setting(age, 'forever', {
    label: 'Keep tracking records for',
    section: 'Retention',
    help: 'The history of an unfinished instance stays, however old.',
    warning: (length) =>
      length !== 'forever' && `Tracking records older than ${length} are removed within seconds, and for good.`,
    scopes: NOT_PER_SERVER,
  }),
  publishMetadata: setting(onOrOff, true, {
    label: 'Publish metadata',
    section: 'Access',
    help: 'Whether a service describes itself to those who may call it.',
    choices: ON_OR_OFF,
  }),
};

export type SettingName = keyof typeof SETTINGS;

export type SettingValues = { readonly [Name in SettingName]: (typeof SETTINGS)[Name]['fallback'] };

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export function isSettingName(name: string): name is SettingName {
  return Object.hasOwn(SETTINGS, name);
}

/** The length of a duration setting. `never` and `forever` are infinite. */
export function millisecondsOf(value: string): number {
  return value === 'never' || value === 'forever' ? Number.POSITIVE_INFINITY : parseDuration(value);
}
