import { hash } from 'node:crypto';
import type { StoredShape } from '../../persistence/contract/store.ts';
import { Edit } from '../../workflow/change/edit.ts';
import { readShape, type Shape, shapeOf } from '../../workflow/change/shape.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import { limitsOf } from '../../workflow/definition/outline.ts';
import type { Snapshot } from '../../workflow/interpreter/snapshot.ts';

/** The instance was saved by a host that started later than this one, with an edit that this one has not checked. */
export class UnknownShape extends Error {
  override readonly name: string = 'unknown-shape';
  override readonly message: string = 'The instance was saved under an edit that this host does not have.';
}

interface Own {
  readonly shape: Shape;
  readonly stored: StoredShape;
  /** By the id of the shape that they lead from. */
  readonly edits: Map<string, Edit>;
}

/** The shapes of one service that a host knows: its own, and those that its store had when it started. */
export class Shapes {
  private readonly own = new Map<Definition, Own>();
  private readonly earlier = new Map<string, StoredShape>();

  constructor(versions: readonly Definition[]) {
    for (const definition of versions) {
      const { name: service, version } = definition;
      const shape = shapeOf(definition, digest);
      const content = JSON.stringify(shape);
      const stored = { service, version, id: digest(`${service} ${version} ${content}`), content };
      this.own.set(definition, { shape, stored, edits: new Map() });
    }
  }

  get ownIds(): string[] {
    return Array.from(this.own.values(), ({ stored }) => stored.id);
  }

  shapeOf(definition: Definition): Shape {
    return this.of(definition).shape;
  }

  storedShapeOf(definition: Definition): StoredShape {
    return this.of(definition).stored;
  }

  /** The names of those that any of its shapes has. */
  limits(): string[] {
    const earlier = Array.from(this.earlier.values(), ({ content }) => readShape(content));
    const shapes = [...earlier, ...Array.from(this.own.values(), ({ shape }) => shape)];
    return [...new Set(shapes.flatMap(({ outline }) => limitsOf(outline)))];
  }

  learn(shapes: readonly StoredShape[]): void {
    for (const shape of shapes) this.earlier.set(`${shape.version} ${shape.id}`, shape);
  }

  knows({ shape }: Snapshot, definition: Definition): boolean {
    return !shape || shape === this.of(definition).stored.id || this.earlier.has(`${definition.version} ${shape}`);
  }

  /** A saved state, as this definition of its version goes on with it. Throws an `UnknownShape` or an `Incompatibility`. */
  fit(snapshot: Snapshot, definition: Definition, instanceId: string, now: number): Snapshot {
    const { shape: id } = snapshot;
    if (!id || id === this.of(definition).stored.id) return snapshot;
    const earlier = this.earlier.get(`${definition.version} ${id}`);
    if (!earlier) throw new UnknownShape();
    return this.editFrom(id, () => readShape(earlier.content), definition).apply(snapshot, { instanceId, now });
  }

  /** The same for a state that fits `from`, and is to go on under another version. */
  migrate(snapshot: Snapshot, from: Definition, to: Definition, instanceId: string, now: number): Snapshot {
    const { shape, stored } = this.of(from);
    return this.editFrom(stored.id, () => shape, to).apply(snapshot, { instanceId, now, from: from.version });
  }

  private editFrom(id: string, before: () => Shape, definition: Definition): Edit {
    const { shape, edits } = this.of(definition);
    const edit = edits.get(id) ?? new Edit(before(), shape, definition);
    edits.set(id, edit);
    return edit;
  }

  private of(definition: Definition): Own {
    const own = this.own.get(definition);
    if (!own) throw new Error(`Version ${definition.version} of ${definition.name} is not hosted here.`);
    return own;
  }
}

function digest(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 11);
}
