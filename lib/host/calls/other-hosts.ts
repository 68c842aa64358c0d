import { z } from 'zod';
import type { JsonSchema, Outline } from '../../workflow/definition/outline.ts';
import type { PartialCall } from './call-recorder.ts';

/**
 * Whether another host might take a call that this host cannot read. That is so if one of their outlines has a request
 * schema for the operation that this host lacks, and the body fits it. A SOAP call may fail before its body is known,
 * and then such a schema is enough. If even its operation is unknown, any operation that this host lacks is enough.
 */
export function isForAnotherHost({ service, operation, body }: PartialCall, others: readonly Outline[]): boolean {
  const own = service.deployment.versions.map((version) =>
    JSON.stringify(service.shapes.shapeOf(version).outline.operations[operation]?.request),
  );
  return others.some(({ operations }) => {
    if (operation === '') return Object.keys(operations).some((name) => !service.endpoints.has(name));
    const request = Object.hasOwn(operations, operation) ? operations[operation]?.request : undefined;
    return (
      request !== undefined && !own.includes(JSON.stringify(request)) && (body === undefined || mayTake(request, body))
    );
  });
}

function mayTake(schema: JsonSchema, body: unknown): boolean {
  try {
    return z.fromJSONSchema(schema).safeParse(body).success;
  } catch {
    // Zod cannot read every schema back. The other host can still say no.
    return true;
  }
}
