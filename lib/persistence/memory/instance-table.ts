import { derivedId } from '../../db/ids.ts';
import type { Key } from '../../workflow/values/key.ts';
import { isFinished, type StoredInstance } from '../contract/instance.ts';
import { ANSWERS_ARE_KEPT, type StatusCount, type StoredShape, type Target } from '../contract/store.ts';
import { blankInstance, type Shelf, type ShelvedInstance } from './shelf.ts';

export interface TableOptions {
  /** Without one, the instances end with the process. */
  readonly shelf?: Shelf;
  readonly now?: () => number;
  /** How many finished instances are remembered. Beyond the bytes, the oldest keep only their Idempotency-Keys. */
  readonly mostFinished?: { readonly count: number; readonly bytes: number };
}

const UNLIMITED = { count: Number.POSITIVE_INFINITY, bytes: Number.POSITIVE_INFINITY };

/** The instances of a `LocalStore`, with their indexes and totals. Each change goes to the shelf first. */
export class InstanceTable {
  /** What the unfinished instances take, by service. */
  readonly bytes = new Map<string, number>();
  /** The ids of those that have unfinished effects. */
  readonly withEffects = new Set<string>();
  /** The ids of those that wait for a limit. */
  readonly queued = new Set<string>();
  /** The ids of those that have tasks, open or closed. */
  readonly withTasks = new Set<string>();
  private readonly options: TableOptions;
  private readonly shelvedShapes = new Map<string, ShelvedInstance>();
  private readonly instances = new Map<string, ShelvedInstance>();
  private readonly deleted = new Map<string, ShelvedInstance>();
  /** The ids of the finished and the deleted, oldest first. */
  private readonly finished = new Set<string>();
  /** Those of them that still have a state or a long reply. */
  private readonly weighty = new Set<string>();
  private finishedBytes = 0;
  private readonly owners = new Map<string, string>();
  /** The instance that has answered each reservation, or that holds an id for it. */
  private readonly byReservation = new Map<string, string>();
  /** The ids of each parent's unfinished children. */
  private readonly children = new Map<string, Set<string>>();
  private readonly totals = new Map<string, Required<StatusCount>>();

  constructor(options: TableOptions) {
    this.options = options;
    // A key that passed from one instance to another belongs to the unfinished one, or else the last to end.
    const rank = ({ status, updatedAt }: ShelvedInstance): number =>
      isFinished(status) ? updatedAt : Number.MAX_VALUE;
    // What an earlier release has shelved lacks the newer fields.
    for (const instance of [...(options.shelf?.load() ?? [])].sort((a, b) => rank(a) - rank(b)))
      if (instance.shape) this.shelvedShapes.set(instance.id, instance);
      else this.remember({ ...blankInstance(instance.id, 0), ...instance }, instance.keys);
  }

  shapes(): StoredShape[] {
    return [...this.shelvedShapes.values()].sort((a, b) => a.revision - b.revision).flatMap(({ shape }) => shape ?? []);
  }

  addShape(shape: StoredShape): void {
    const id = derivedId(shape.service, String(shape.version), shape.id);
    const revision = Math.max(0, ...Array.from(this.shelvedShapes.values(), (other) => other.revision)) + 1;
    const shelved = { ...blankInstance(id, this.now()), isDeleted: true, revision, shape } as const;
    this.options.shelf?.write(shelved);
    this.shelvedShapes.set(id, shelved);
  }

  now(): number {
    return this.options.now?.() ?? Date.now();
  }

  all(): Iterable<ShelvedInstance> {
    return this.instances.values();
  }

  get(id: string): ShelvedInstance | undefined {
    return this.instances.get(id);
  }

  getDeleted(id: string): ShelvedInstance | undefined {
    return this.deleted.get(id);
  }

  find(target: Target): ShelvedInstance | undefined {
    if (this.instances.size === 0) return undefined;
    return this.get('id' in target ? target.id : (this.owners.get(slotOf(target.service, target.key)) ?? ''));
  }

  /** It may be a deleted one. */
  forReservation(reservationId: string): ShelvedInstance | undefined {
    return this.getEither(this.byReservation.get(reservationId) ?? '');
  }

  unfinishedChildrenOf(id: string): string[] {
    return [...(this.children.get(id) ?? [])];
  }

  keysOwnedBy({ id, service, keys }: StoredInstance): Key[] {
    return keys.filter((key) => this.owners.get(slotOf(service, key)) === id);
  }

  counts(): StatusCount[] {
    return [...this.totals.values()].filter(({ count }) => count > 0);
  }

  put(instance: ShelvedInstance, newKeys: readonly Key[] = []): void {
    this.options.shelf?.write(instance);
    this.remember(instance, newKeys);
    if (instance.unfinishedEffects) return;

    const { count, bytes } = this.options.mostFinished ?? UNLIMITED;
    const [oldest] = this.finished;
    if (oldest && this.finished.size > count && !this.withEffects.has(oldest)) this.discard(oldest);
    if (instance.isDeleted) return;
    for (const id of this.weighty) {
      if (this.finishedBytes <= bytes) break;
      if (!this.withEffects.has(id)) this.shed(id);
    }
  }

  /** Leaves only its answers. */
  delete(instance: ShelvedInstance): void {
    const { id, answers } = instance;
    if (answers.length > 0) this.put({ ...blankInstance(id, this.now()), answers, isDeleted: true });
    else this.discard(id);

    for (const { id: other, updatedAt } of this.deleted.values()) {
      if (updatedAt > this.now() - ANSWERS_ARE_KEPT) break;
      this.discard(other);
    }
  }

  discard(id: string): void {
    this.options.shelf?.remove(id);
    this.forget(id);
  }

  /** Frees a finished instance's state and long replies. Its Idempotency-Keys stay, so that a repeated call cannot act twice. */
  private shed(id: string): void {
    const instance = this.getEither(id);
    const answers = instance?.answers.map((answer) =>
      isLong(answer.reply) ? { ...answer, reply: undefined } : answer,
    );
    if (instance && answers) this.delete({ ...instance, answers });
  }

  private remember(instance: ShelvedInstance, newKeys: readonly Key[]): void {
    const { id } = instance;
    const was = this.instances.get(id);
    if (was && !instance.isDeleted) this.index(was, -1);
    else this.forget(id);

    (instance.isDeleted ? this.deleted : this.instances).set(id, instance);
    this.index(instance, 1);
    if (isFinished(instance.status)) this.finished.add(id);
    for (const key of newKeys) this.owners.set(slotOf(instance.service, key), id);
  }

  private forget(id: string): void {
    const instance = this.getEither(id);
    if (!instance) return;
    for (const key of this.keysOwnedBy(instance)) this.owners.delete(slotOf(instance.service, key));
    this.index(instance, -1);
    this.instances.delete(id);
    this.deleted.delete(id);
    this.finished.delete(id);
  }

  /** Adds an instance to the indexes and totals, or with -1 takes it out. */
  private index(instance: ShelvedInstance, delta: 1 | -1): void {
    const { id, service, version, status, parentId, reservedFor } = instance;
    const content = contentBytesOf(instance);
    const mark = (ids: Set<string>, holds: boolean): unknown => (holds && delta > 0 ? ids.add(id) : ids.delete(id));

    for (const reservationId of [
      ...instance.answers.map((answer) => answer.id),
      ...(reservedFor ? [reservedFor] : []),
    ]) {
      if (delta > 0) this.byReservation.set(reservationId, id);
      else if (this.byReservation.get(reservationId) === id) this.byReservation.delete(reservationId);
    }
    mark(this.withEffects, instance.unfinishedEffects !== undefined);
    mark(this.queued, instance.limitWaits !== undefined);
    mark(this.withTasks, instance.tasks !== undefined);
    if (parentId) {
      const siblings = this.children.get(parentId) ?? new Set();
      mark(siblings, !isFinished(status));
      if (siblings.size > 0) this.children.set(parentId, siblings);
      else this.children.delete(parentId);
    }

    if (isFinished(status)) {
      this.finishedBytes += delta * content;
      mark(this.weighty, content > 0);
    } else {
      const overhead = 1024 + 512 * instance.answers.length;
      this.bytes.set(service, (this.bytes.get(service) ?? 0) + delta * (overhead + content));
    }
    if (instance.isDeleted) return;

    const slot = `${service} ${version} ${status}`;
    const { count = 0, withSetAside = 0 } = this.totals.get(slot) ?? {};
    this.totals.set(slot, {
      ...{ service, version, status },
      count: count + delta,
      withSetAside: withSetAside + (instance.setAside > 0 ? delta : 0),
    });
  }

  private getEither(id: string): ShelvedInstance | undefined {
    return this.instances.get(id) ?? this.deleted.get(id);
  }
}

/** The state, the inbox, the tasks and the long replies, at two bytes a character. */
function contentBytesOf({ state, answers, inbox, tasks }: ShelvedInstance): number {
  let length = state.length + (tasks ? JSON.stringify(tasks).length : 0);
  for (const { reply = '' } of answers) if (isLong(reply)) length += reply.length;
  for (const { content } of inbox) length += content.length;
  return 2 * length;
}

function isLong(reply = ''): boolean {
  return reply.length > 128;
}

function slotOf(service: string, { name, value }: Key): string {
  return `${service}\n${name}\n${value}`;
}
