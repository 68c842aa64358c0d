import { UnreadableBody } from '../wire/body.ts';
import { describeName, element, isNamed, NAMESPACES, type XmlElement } from './element.ts';
import { EnvelopeError } from './faults.ts';
import { isTrue } from './scalars.ts';
import type { SoapVersion } from './writing.ts';

/** The roles that mean the service itself. A header for any other is not ours to read. */
const OUR_ROLE = /^$|\/actor\/next$|\/role\/(next|ultimateReceiver)$/;

export interface Envelope {
  readonly version: SoapVersion;
  readonly headers: readonly XmlElement[];
  readonly body: readonly XmlElement[];
}

export function openEnvelope(root: XmlElement): Envelope {
  const version = (['s', 's12'] as const).find((prefix) => isNamed(root, element(`${prefix}:Envelope`)));
  if (!version) {
    const problem = `Expected the envelope of SOAP 1.1 or 1.2, not ${describeName(root)}.`;
    throw root.name === 'Envelope' ? new EnvelopeError('VersionMismatch', problem) : new UnreadableBody(problem);
  }

  const within = (name: string): XmlElement[] =>
    root.children.filter((child) => isNamed(child, element(`${version}:${name}`))).flatMap(({ children }) => children);
  const headers = within('Header').filter(({ attributes }) =>
    OUR_ROLE.test(attributes['s:actor'] ?? attributes['s12:role'] ?? ''),
  );
  return { version, headers, body: within('Body') };
}

export function assertUnderstood({ version, headers }: Envelope, isDeclared: (header: XmlElement) => boolean): void {
  for (const header of headers) {
    const isRequired = isTrue(header.attributes[`${version}:mustUnderstand`]);
    if (isRequired && header.namespace !== NAMESPACES.a && !isDeclared(header)) {
      const problem = `The header ${describeName(header)} must be understood, and the operation does not declare it.`;
      throw new EnvelopeError('MustUnderstand', problem);
    }
  }
}

/** The value of a WS-Addressing header. */
export function addressing({ headers }: Envelope, name: 'Action' | 'MessageID'): string | undefined {
  return headers.find((header) => isNamed(header, element(`a:${name}`)))?.text.trim();
}

/** A caller that uses WS-Addressing, as WCF does with SOAP 1.2, expects it in the answer. */
export function addressingOfAnswer(request: Envelope | undefined, action: string): XmlElement[] {
  if (!request || addressing(request, 'Action') === undefined) return [];
  const id = addressing(request, 'MessageID');
  return [element('a:Action', {}, action), ...(id ? [element('a:RelatesTo', {}, id)] : [])];
}
