import type { Attr, IDomFacade } from 'fontoxpath';
import { PREFIXES, resolveName, type XmlElement } from './element.ts';

const [ELEMENT, ATTRIBUTE, TEXT, DOCUMENT] = [1, 2, 3, 9];

/** A node as XPath sees it. Its children are made when a query first asks for them, so a key near the top costs little. */
export class QueryNode {
  readonly nodeType: number;
  readonly parent: QueryNode | null;
  private readonly source: XmlElement;
  private readonly position: number;
  private madeChildren: QueryNode[] | undefined;
  private madeAttributes: AttributeNode[] | undefined;

  /** Given only an element, it is the document that holds that element. */
  constructor(source: XmlElement, nodeType = DOCUMENT, parent: QueryNode | null = null, position = 0) {
    this.source = source;
    this.nodeType = nodeType;
    this.parent = parent;
    this.position = position;
  }

  get localName(): string {
    return this.source.name;
  }

  get namespaceURI(): string | null {
    return this.source.namespace || null;
  }

  get prefix(): string | null {
    return PREFIXES.get(this.source.namespace) ?? null;
  }

  get nodeName(): string {
    return this.prefix ? `${this.prefix}:${this.localName}` : this.localName;
  }

  get data(): string {
    return this.source.text;
  }

  get children(): QueryNode[] {
    this.madeChildren ??= this.makeChildren();
    return this.madeChildren;
  }

  get attributes(): AttributeNode[] {
    this.madeAttributes ??= Object.entries(this.source.attributes).flatMap(([name, value]) =>
      value === undefined ? [] : attributeNode(name, value, this),
    );
    return this.madeAttributes;
  }

  sibling(distance: number): QueryNode | null {
    return this.parent?.children[this.position + distance] ?? null;
  }

  private makeChildren(): QueryNode[] {
    const { source, nodeType } = this;
    if (nodeType === DOCUMENT) return [new QueryNode(source, ELEMENT, this)];
    if (nodeType === TEXT) return [];
    if (source.text) return [new QueryNode(source, TEXT, this)];
    return source.children.map((child, position) => new QueryNode(child, ELEMENT, this, position));
  }
}

type AttributeNode = Attr & { readonly parent: QueryNode; readonly data: string };

function attributeNode(name: string, value: string, parent: QueryNode): AttributeNode {
  const { namespace, name: localName } = resolveName(name);
  const names = {
    name,
    nodeName: name,
    localName,
    namespaceURI: namespace || null,
    prefix: PREFIXES.get(namespace) ?? null,
  };
  return { nodeType: ATTRIBUTE, ...names, value, data: value, parent };
}

const inTree = (node: unknown): QueryNode | undefined => (node instanceof QueryNode ? node : undefined);

/** How the XPath engine walks these nodes. An attribute has neither children nor siblings. */
export const NAVIGATION: IDomFacade = {
  getParentNode: (node) => (node as QueryNode | AttributeNode).parent,
  getChildNodes: (node) => inTree(node)?.children ?? [],
  getFirstChild: (node) => inTree(node)?.children[0] ?? null,
  getLastChild: (node) => inTree(node)?.children.at(-1) ?? null,
  getNextSibling: (node) => inTree(node)?.sibling(1) ?? null,
  getPreviousSibling: (node) => inTree(node)?.sibling(-1) ?? null,
  getAllAttributes: (node) => inTree(node)?.attributes ?? [],
  getAttribute: (node, name) => inTree(node)?.attributes.find((attribute) => attribute.name === name)?.value ?? null,
  getData: (node) => (node as QueryNode | AttributeNode).data,
};
