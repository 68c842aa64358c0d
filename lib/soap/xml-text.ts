import { TextDecoder } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { SaxesParser, type SaxesTagNS } from 'saxes';
import { Document, serializeToWellFormedString } from 'slimdom';
import { DEEPEST_NESTING, UnreadableBody } from '../wire/body.ts';
import { PREFIXES, toDom, type XmlElement } from './element.ts';

const LONGEST_DECLARATION = 100;
/** A SOAP envelope and its body stand around the levels that JSON counts, and a field's element below them. */
const DEEPEST_ELEMENT = DEEPEST_NESTING + 3;
const NOT_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/** `subject` names the document in errors. A byte order mark overrules `charset`, and that the declaration. */
export function parseXml(bytes: Uint8Array, subject: string, charset?: string): XmlElement {
  const top: XmlElement = { namespace: '', name: '', attributes: {}, children: [], text: '' };
  const open = [top];
  const parser = new SaxesParser({ xmlns: true });

  const refuse = (problem: string): never => {
    throw new UnreadableBody(`${subject} ${problem}.`);
  };
  const addText = (text: string): void => {
    (open.at(-1) ?? top).text += text;
  };

  parser.on('doctype', () => refuse('has a DTD. DTDs and the entities that they declare are not allowed'));
  parser.on('error', ({ message }) => {
    const cause = message.replace(/^\d+:\d+: |\.$/g, '').slice(0, 100);
    refuse(`is not well-formed XML (line ${parser.line}, column ${parser.column}: ${cause})`);
  });
  parser.on('opentag', (tag) => {
    if (open.length > DEEPEST_ELEMENT) refuse(`is nested more than ${DEEPEST_NESTING} levels deep`);
    const opened = { namespace: tag.uri, name: tag.local, attributes: attributesOf(tag), children: [], text: '' };
    open.at(-1)?.children.push(opened);
    open.push(opened);
  });
  parser.on('closetag', () => open.pop());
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
  return top.children[0] ?? refuse('is empty');
}

export function writeXml(root: XmlElement): string {
  // A reader would turn a bare carriage return into a line feed.
  return serializeToWellFormedString(toDom(legible(root), new Document())).replaceAll('\r', '&#xD;');
}

function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function attributesOf({ attributes }: SaxesTagNS): XmlElement['attributes'] {
  const known = Object.values(attributes).filter(({ uri }) => uri === '' || PREFIXES.has(uri));
  return Object.fromEntries(
    known.map(({ uri, local, value }) => [uri ? `${PREFIXES.get(uri)}:${local}` : local, value]),
  );
}

/** XML has no way to write most control characters, and text that came as JSON may hold them. */
function legible(node: XmlElement): XmlElement {
  return { ...node, text: node.text.replace(NOT_XML, '\uFFFD'), children: node.children.map(legible) };
}
