import { z } from 'zod';
import { HostRefused } from '../../persistence/contract/host-requests.ts';
import type { Execution } from '../../workflow/interpreter/execution.ts';
import { describeIssue } from '../../workflow/values/fields.ts';
import { type Json, toMaskedJson } from '../../workflow/values/masking.ts';
import { revive } from '../../workflow/values/revive.ts';
import { isRecord } from '../../workflow/values/storable.ts';
import { unmask } from '../../workflow/values/unmask.ts';

const NOTHING_HIDDEN: ReadonlySet<string> = new Set();

/** What an operator has typed, as the service's schema reads it. A scope's variables have none, and are taken as they are. */
export function typedValues(
  { definition, variables }: Execution,
  typed: Readonly<Record<string, Json>>,
): [string, unknown][] {
  return Object.entries(typed).map(([name, value]) => {
    const field = definition.variables.schema.shape[name];
    if (!field) return [name, value];
    const shown = unmask(value, toMaskedJson(variables[name], NOTHING_HIDDEN), definition.sensitive);
    const { data, error } = z.safeParse(field, revive(field, shown));
    if (error) throw new HostRefused(`${describeIssue(error, name)}.`);
    return [name, withUntouchedParts(data, variables[name])];
  });
}

/**
 * An edit goes through JSON, and a schema such as `z.unknown()` cannot say that a text was a Date.
 * So each part that reads as it did before keeps the value that it had.
 */
function withUntouchedParts(edited: unknown, before: unknown): unknown {
  if (before === undefined) return edited;
  if (asText(edited) === asText(before)) return before;

  if (Array.isArray(edited) && Array.isArray(before)) {
    const originals = new Map(before.map((item): [string, unknown] => [asText(item), item]));
    return edited.map((item, index) => originals.get(asText(item)) ?? withUntouchedParts(item, before[index]));
  }
  if (!isRecord(edited) || !isRecord(before)) return edited;
  return Object.fromEntries(Object.entries(edited).map(([key, part]) => [key, withUntouchedParts(part, before[key])]));
}

function asText(value: unknown): string {
  return JSON.stringify(toMaskedJson(value, NOTHING_HIDDEN));
}
