import { UnreadableBody } from '../wire/body.ts';
import { describeName, isNamed, type XmlElement } from './element.ts';
import type { Envelope } from './envelope.ts';
import { bodyMembersOf, type SoapMessage } from './message.ts';
import { isTrue, READERS } from './scalars.ts';
import type { Member } from './shapes.ts';

/** A SOAP message as JSON would have it. The operation's schema checks it afterwards, like any other. */
export function readMessage(message: SoapMessage, { headers, body }: Envelope): unknown {
  const { wrapper, members, isWhole, isStrict } = message;
  const inHeaders = members.filter(({ isHeader }) => isHeader);
  const content = wrapper ? body.flatMap((node) => childrenOf(node, node.name)) : body;
  const ours = headers.filter((header) => inHeaders.some((member) => isNamed(member, header)));

  const fields = {
    ...readFields(inHeaders, ours, false, ''),
    ...readFields(bodyMembersOf(message), content, isStrict, ''),
  };
  return isWhole ? Object.values(fields)[0] : fields;
}

function readFields(
  members: readonly Member[],
  nodes: readonly XmlElement[],
  isStrict: boolean,
  prefix: string,
): Record<string, unknown> {
  const unknown = isStrict && nodes.find((node) => !members.some(({ name }) => name === node.name));
  if (unknown) throw invalid(prefix + unknown.name.slice(0, 100), 'There is no such field');

  const fields: Record<string, unknown> = {};
  for (const member of members) {
    const path = prefix + member.name;
    const node = elementOf(member, nodes, path);
    // .NET leaves out what is null, and sends nil for what is not given.
    const value = node ? readValue(member, node, path) : null;
    if (value !== null || (member.isNullable && (node || !member.isOptional))) fields[member.field] = value;
  }
  return fields;
}

function elementOf(member: Member, nodes: readonly XmlElement[], path: string): XmlElement | undefined {
  let found: XmlElement | undefined;
  let namesake: XmlElement | undefined;
  for (const node of nodes) {
    if (node.name !== member.name) continue;
    if (node.namespace !== member.namespace && node.namespace !== '') namesake ??= node;
    else if (found) throw invalid(path, 'It appears more than once');
    else found = node;
  }
  // WCF skips such an element in silence, and its value is lost.
  if (!found && namesake) throw invalid(path, `Expected ${describeName(member)}, not ${describeName(namesake)}`);
  return found;
}

function readValue({ shape }: Member, node: XmlElement, path: string): unknown {
  if (isTrue(node.attributes['i:nil'])) return null;
  if (shape.kind === 'object') return readFields(shape.members, childrenOf(node, path), shape.isStrict, `${path}.`);

  if ('item' in shape) {
    const items = childrenOf(node, path).map((item, index) => readValue(shape.item, item, `${path}[${index}]`));
    return shape.kind === 'array' ? items : recordOf(items as ({ Key?: string; Value?: unknown } | null)[], path);
  }

  if (node.children.length > 0) throw invalid(path, 'Expected text, not elements');
  if (shape.kind === 'enum') return shape.values.includes(node.text) ? node.text : node.text.trim();
  if (shape.name === 'string') return node.text;

  const { read, expected } = READERS[shape.name];
  const value = read(node.text.trim(), shape);
  if (value === undefined) throw invalid(path, `Expected ${expected}`);
  return value;
}

function recordOf(entries: readonly ({ Key?: string; Value?: unknown } | null)[], path: string): object {
  const record = new Map<string, unknown>();
  for (const entry of entries) {
    if (entry?.Key === undefined || record.has(entry.Key)) throw invalid(path, 'Each entry needs a Key of its own');
    if (entry.Key === '__proto__') throw invalid(path, 'A Key cannot be __proto__');
    record.set(entry.Key, entry.Value);
  }
  return Object.fromEntries(record);
}

function childrenOf({ children, text }: XmlElement, path: string): readonly XmlElement[] {
  if (text.trim() !== '') throw invalid(path, 'Expected elements, not text');
  return children;
}

function invalid(path: string, problem: string): UnreadableBody {
  return new UnreadableBody(`${path}: ${problem}.`);
}
