import { ENDINGS, type RecordType } from './record.ts';

export const METRIC_NAMES = [
  'completed',
  'errors',
  'throttled',
  'activations',
  'failures',
  'recovered',
  'completions',
] as const;

export type Metric = (typeof METRIC_NAMES)[number];

/** Each figure of the dashboard is the number of records of these types, and its link lists those records. */
export const METRICS: Readonly<Record<Metric, readonly RecordType[]>> = {
  completed: ['call.completed'],
  errors: ['call.failed', 'call.refused'],
  throttled: ['call.throttled'],
  activations: ['instance.started'],
  failures: ['instance.faulted'],
  recovered: ['instance.recovered'],
  completions: ENDINGS,
};
