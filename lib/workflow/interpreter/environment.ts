export const FAULT_POLICIES = ['suspend', 'cancel', 'terminate'] as const;

type FaultPolicy = (typeof FAULT_POLICIES)[number];

export type Ending = 'completed' | 'cancelled' | 'terminated';

type Observation =
  | `instance.${Ending | 'faulted' | 'recovered'}`
  | `activity.${'started' | 'waiting' | 'completed' | 'cancelled' | 'faulted'}`
  | 'step.retrying'
  | 'message.set-aside'
  | 'variables.changed';

/** All that the interpreter knows of the world. */
export interface ExecutionEnvironment {
  readonly instanceId: string;
  readonly now: () => number;
  /** When the instance was claimed. */
  readonly turnBegan: number;
  faultPolicy(): FaultPolicy;
  /** A version 7 UUID. */
  newId(): string;
  /** Throws a `Fault` if no host could ever run such a child. */
  newChildId(service: string): string;
  observe(type: Observation, name?: string, detail?: object, duration?: number): void;
}
