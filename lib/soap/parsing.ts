import { TextDecoder } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { type SaxesAttributeNS, SaxesParser, type SaxesTagNS } from 'saxes';
import { DEEPEST_NESTING, MOST_VALUES, UnreadableBody } from '../wire/body.ts';
import { NO_ATTRIBUTES, NO_CHILDREN, PREFIXES, type XmlElement } from './element.ts';

const LONGEST_DECLARATION = 100;
/** A SOAP envelope and its body stand around the levels that JSON counts, and a field's element below them. */
const DEEPEST_ELEMENT = DEEPEST_NESTING + 3;

/** `subject` names the document in errors. A byte order mark overrules `charset`, and that the declaration. */
export function parseXml(bytes: Uint8Array, subject: string, charset?: string): XmlElement {
  /** The elements that are complete, while their parent is not. */
  const closed: XmlElement[] = [];
  const open: { readonly firstChild: number; text: string }[] = [];
  let elements = 0;
  const parser = new SaxesParser({ xmlns: true });

  const refuse = (problem: string): never => {
    throw new UnreadableBody(`${subject} ${problem}.`);
  };
  const addText = (text: string): void => {
    const current = open.at(-1);
    if (current) current.text += text;
  };

  // With a seventh handler V8 would keep the parser as a dictionary, and it would take three times as long.
  parser.on('doctype', () => refuse('has a DTD. DTDs and the entities that they declare are not allowed'));
  parser.on('error', ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, '').slice(0, 100);
    refuse(`is not well-formed XML (line ${parser.line}, column ${parser.column}: ${cause})`);
  });
  parser.on('opentag', () => {
    if (++elements > MOST_VALUES) throw new UnreadableBody(`${subject} holds more than 500,000 elements.`, 'too-large');
    const depth = open.push({ firstChild: closed.length, text: '' });
    if (depth > DEEPEST_ELEMENT) refuse(`is nested more than ${DEEPEST_NESTING} levels deep`);
  });
  parser.on('closetag', (tag) => {
    const { firstChild = 0, text = '' } = open.pop() ?? {};
    const children = firstChild < closed.length ? closed.splice(firstChild) : NO_CHILDREN;
    closed.push({ namespace: tag.uri, name: tag.local, attributes: attributesOf(tag), children, text });
  });
  parser.on('text', addText);
  parser.on('cdata', addText);

  const encoding = getEncoding(bytes, {
    transportLayerEncodingLabel: charset,
    defaultEncoding: 'utf-8',
    maxBytes: LONGEST_DECLARATION,
  });
  parser
    .write(decode(bytes, encoding) ?? refuse(`is not valid ${encoding}. Name its encoding, or save it as UTF-8`))
    .close();
  return closed[0] ?? refuse('is empty');
}

function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function attributesOf({ attributes }: SaxesTagNS): XmlElement['attributes'] {
  let known: Record<string, string> | undefined;
  for (const name in attributes) {
    const { uri, local, value } = attributes[name] as SaxesAttributeNS;
    if (uri !== '' && !PREFIXES.has(uri)) continue;
    known ??= {};
    known[uri ? `${PREFIXES.get(uri)}:${local}` : local] = value;
  }
  return known ?? NO_ATTRIBUTES;
}
