import type { Activity } from '../activity.ts';
import { Names } from './names.ts';
import { roleOf, type Slot } from './slot.ts';

/** An activity at its place in a definition. */
export interface Node {
  /** Unique in the definition. A saved instance names its activities as its shape did. */
  readonly name: string;
  readonly slot: Slot;
  /** Its slot as text. */
  readonly role: string;
  readonly activity: Activity;
  readonly parent: Node | undefined;
  /** By role. */
  readonly children: ReadonlyMap<string, Node>;
  /** By role, the empty ones too. */
  readonly slots: ReadonlyMap<string, Slot>;
  /** Its position in reading order. */
  readonly order: number;
  /** The outermost no-persist zone around it. */
  readonly zone: Node | undefined;
  /** Whether other steps of the instance can run while it does. */
  readonly hasSiblingBranches: boolean;
  /** Whether it is part of a compensable's body. */
  readonly isInCompensable: boolean;
}

export const ROOT_NAME = '/';

/** Places and names every activity, and returns them in reading order. */
export function buildTree(root: Activity): Node[] {
  const nodes: Node[] = [];
  const names = new Names(root);

  const place = (activity: Activity, slot: Slot, parent: Node | undefined, prefix: string): Node => {
    const role = parent ? roleOf(slot) : '';
    const name = parent ? names.next(activity, prefix, slot.kind === 'handle' ? parent.name : undefined) : ROOT_NAME;
    const zone = parent?.zone ?? (parent?.activity.isZone ? parent : undefined);
    const [children, slots] = [new Map<string, Node>(), new Map<string, Slot>()];
    const hasSiblingBranches = parent?.hasSiblingBranches || parent?.activity.isParallel === true;
    const isInCompensable = parent?.isInCompensable || (parent?.activity.kind === 'compensable' && role === 'body');
    const order = nodes.length;
    const node: Node = {
      name,
      slot,
      role,
      activity,
      parent,
      children,
      slots,
      order,
      zone,
      hasSiblingBranches,
      isInCompensable,
    };
    nodes.push(node);

    for (const [childSlot, child] of activity.children ?? []) {
      slots.set(roleOf(childSlot), childSlot);
      if (child)
        children.set(roleOf(childSlot), place(child, childSlot, node, activity.isNamespace ? `${name}/` : prefix));
    }
    return node;
  };

  place(root, { kind: 'body' }, undefined, '');
  return nodes;
}

export function ancestorsOf(node: Node): Node[] {
  return node.parent ? [node.parent, ...ancestorsOf(node.parent)] : [];
}

export function descendantsOf(node: Node): Node[] {
  return [...node.children.values()].flatMap(withDescendants);
}

export function withDescendants(node: Node): Node[] {
  return [node, ...descendantsOf(node)];
}
