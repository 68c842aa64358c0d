import { NAMESPACES, PREFIXES, type Prefix, type XmlElement } from './element.ts';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  '\t': '&#x9;',
  '\n': '&#xA;',
  '\r': '&#xD;',
};

// Beside markup, these match the white space that a reader would change, and the characters that XML cannot hold.
const SPECIAL_IN_TEXT = /[&<>]|[^\t\n\x20-\uFFFD]/g;
const SPECIAL_IN_ATTRIBUTE = /[&<>"]|[^\x20-\uFFFD]/g;

/** The namespace declarations in force, each under its attribute's name. */
export type Declarations = Readonly<Record<string, string>>;

export const AT_THE_ROOT: Declarations = { xmlns: '', 'xmlns:xml': NAMESPACES.xml, 'xmlns:xmlns': NAMESPACES.xmlns };

export interface Tag {
  readonly name: string;
  /** The name, the declarations that it needs, and the attributes. */
  readonly opening: string;
  readonly inside: Declarations;
}

/** Written straight from the elements, since building a DOM to serialise takes ten times as long. */
export function writeXml(node: XmlElement, around: Declarations = AT_THE_ROOT): string {
  const { name, opening, inside } = tagOf(node, around);
  let content = escapeText(node.text);
  for (const child of node.children) content += writeXml(child, inside);
  return content ? `<${opening}>${content}</${name}>` : `<${opening}/>`;
}

export function tagOf(node: XmlElement, around: Declarations): Tag {
  const prefix = PREFIXES.get(node.namespace);
  const name = prefix ? `${prefix}:${node.name}` : node.name;
  const tag = { name, opening: name, inside: around };
  addAttribute(tag, prefix ? `xmlns:${prefix}` : 'xmlns', node.namespace);

  for (const attribute in node.attributes) {
    const value = node.attributes[attribute];
    if (value === undefined) continue;
    const [used, local] = attribute.split(':');
    if (local) addAttribute(tag, `xmlns:${used}`, NAMESPACES[used as Prefix]);
    addAttribute(tag, attribute, value);
  }
  return tag;
}

export function escapeText(text: string): string {
  return text.replace(SPECIAL_IN_TEXT, entityOf);
}

/** A declaration that is already in force is left out. */
function addAttribute(tag: { opening: string; inside: Declarations }, name: string, value: string): void {
  if (tag.inside[name] === value) return;
  if (name.startsWith('xmlns')) tag.inside = { ...tag.inside, [name]: value };
  tag.opening += ` ${name}="${value.replace(SPECIAL_IN_ATTRIBUTE, entityOf)}"`;
}

/** Text that came as JSON may hold control characters, which have no entity. */
function entityOf(character: string): string {
  return ENTITIES[character] ?? '\uFFFD';
}
