import { UnreadableBody } from '../wire/body.ts';
import type { SoapContract, SoapOperation } from './contract.ts';
import { describeName, isNamed } from './element.ts';
import { EnvelopeError } from './faults.ts';
import { bodyElementOf } from './message.ts';
import type { XmlName } from './shapes.ts';

/** The name of the operation that a message calls. The current version's contract comes first. */
export function chooseOperation(
  contracts: readonly SoapContract[],
  body: readonly XmlName[],
  action: string | undefined,
): string {
  const operations = contracts.flatMap((contract) => contract.operations);
  const candidates = operations.filter((operation) => takes(operation, body));
  const [element] = body;
  if (candidates.length === 0) {
    if (!element || body.length > 1) throw new UnreadableBody("The envelope's Body must hold exactly one element.");
    const known = [...new Set(operations.map(({ request }) => describeBody(bodyElementOf(request))))].join(', ');
    const unknown = `No operation takes ${describeName(element)}. The service takes ${known}.`;
    throw new EnvelopeError('ActionNotSupported', contracts[0]?.unmapped.get(element.name) ?? unknown);
  }

  const withAction = operations.filter(({ request }) => action && request.action === action);
  const agreed = withAction.find(({ operation }) => candidates.some((candidate) => candidate.operation === operation));
  if (agreed) return agreed.operation;
  if (withAction[0]) {
    const problem = `The action is that of ${withAction[0].name}, which does not take ${describeBody(element)}.`;
    throw new EnvelopeError('ActionNotSupported', problem);
  }

  // A wrapper names its operation. A bare value does not, so with an unknown action it may be meant for any other.
  const newest = contracts.find((contract) => contract.operations.some((operation) => candidates.includes(operation)));
  const [only, another] = candidates.filter((candidate) => newest?.operations.includes(candidate));
  if (only && !another && (only.request.wrapper || !action)) return only.operation;

  const problem = action ? `No operation has the action ${action.slice(0, 200)}` : 'The message has no action';
  const actions = [...new Set(candidates.map(({ request }) => request.action))].join(' or ');
  throw new EnvelopeError(
    'ActionNotSupported',
    `${problem}. With ${describeBody(element)}, send the action ${actions}.`,
  );
}

export function takes({ request }: SoapOperation, body: readonly XmlName[]): boolean {
  const expected = bodyElementOf(request);
  const [element, second] = body;
  return expected && element ? isNamed(expected, element) && !second : !expected && !element;
}

export function describeBody(element: XmlName | undefined): string {
  return element ? describeName(element) : 'an empty Body';
}
