import { type ActivityOutline, flattenOutline } from '../definition/outline.ts';

type Activity = ActivityOutline;

/** The parts of an activity, each with a name that is the same before and after the edit. */
export type Regions = ReadonlyMap<string, readonly Activity[]>;

/**
 * Two trees of one service, and what can be told of how the one became the other. An **anchor** is an activity that both
 * have by the same name: one that its author has named, or the only receive of an operation.
 */
export class TreeEdit {
  readonly before: Activity;
  readonly after: Activity;
  /** The names that they have now, by those that they had, if every instance fits with no more than that change of names. */
  readonly renaming: ReadonlyMap<string, string> | undefined;
  private readonly olds: ReadonlyMap<string, Activity>;
  private readonly news: ReadonlyMap<string, Activity>;
  private readonly parents = new Map<Activity, Activity>();
  private readonly anchors: ReadonlySet<string>;
  private readonly gains: ReadonlyMap<string, number>;
  private readonly cache = new Map<string, unknown>();

  constructor(before: Activity, after: Activity) {
    const [olds, news] = [flattenOutline(before), flattenOutline(after)];
    const known = new Set(fixedNamesAmong(olds));
    this.before = before;
    this.after = after;
    this.olds = new Map(olds.map((activity) => [activity.name, activity]));
    this.news = new Map(news.map((activity) => [activity.name, activity]));
    this.anchors = new Set(fixedNamesAmong(news).filter((name) => known.has(name)));
    this.gains = this.gainsBetween([before], [after]);
    for (const parent of [...olds, ...news]) for (const child of parent.children) this.parents.set(child, parent);
    const isSame =
      structureOf(olds) === structureOf(news) && !olds.some((old, index) => raisesConcurrency(old, news[index] ?? old));
    this.renaming = isSame ? new Map(olds.map(({ name }, index) => [name, news[index]?.name ?? name])) : undefined;
  }

  old(name: string): Activity | undefined {
    return this.olds.get(name);
  }

  /** What an anchor has become. */
  anchor(name: string): Activity | undefined {
    return this.anchors.has(name) ? this.news.get(name) : undefined;
  }

  /** In either tree, innermost first. */
  ancestorsOf(activity: Activity): Activity[] {
    const parent = this.parents.get(activity);
    return parent ? [parent, ...this.ancestorsOf(parent)] : [];
  }

  /** Most instances stand at a few places, so what holds for a place is worked out once. */
  cached<Result>(place: readonly unknown[], find: () => Result): Result {
    const key = JSON.stringify(place);
    if (!this.cache.has(key)) this.cache.set(key, find());
    return this.cache.get(key) as Result;
  }

  /** Which of `news` has come from this one of `olds`, if that is beyond doubt. */
  counterpart(old: Activity, olds: readonly Activity[], news: readonly Activity[]): Activity | undefined {
    if (this.anchors.has(old.name)) return news.find(({ name, kind }) => name === old.name && kind === old.kind);
    if (old.isNamed) return undefined;

    const isAlike = (other: Activity): boolean =>
      other.kind === old.kind &&
      other.operation === old.operation &&
      !this.anchors.has(other.name) &&
      !(other.operation && other.isNamed);
    if (this.anchorsIn([old]).length > 0)
      return only(news.filter((other) => isAlike(other) && this.shares(other, [old])));

    // All that tells it from its like is its place between the anchors, and its own words.
    const index = olds.indexOf(old);
    const [earlier, later] = [olds.slice(0, index), olds.slice(index + 1)];
    const [was = [], is = []] = [olds, news].map((items) => {
      const end = items.findIndex((item) => this.shares(item, later));
      const stretch = items.slice(
        items.findLastIndex((item) => this.shares(item, earlier)) + 1,
        end < 0 ? undefined : end,
      );
      return stretch.filter((item) => isAlike(item) && this.anchorsIn([item]).length === 0);
    });
    const isSame = (a: Activity, b: Activity | undefined): boolean =>
      this.signatureOf(a) === (b && this.signatureOf(b));
    if (was.length === is.length)
      return was.filter((item, at) => !isSame(item, is[at])).length <= 1 ? is[was.indexOf(old)] : undefined;
    return only(was.filter((item) => isSame(item, old))) && only(is.filter((item) => isSame(item, old)));
  }

  /** The name of something that has gone from one region to another, or may have. */
  movedBetween(before: Regions, after: Regions): string | undefined {
    const [was, is] = [this.placesIn(before), this.placesIn(after)];
    for (const name of [...was.keys(), ...is.keys()]) if (was.get(name) !== is.get(name)) return name;

    // What is no anchor cannot be followed. But if one region has lost one that another has gained, it may be the same.
    const gains = Array.from(new Set([...before.keys(), ...after.keys()]), (region) =>
      this.gainsBetween(before.get(region) ?? [], after.get(region) ?? []),
    );
    const hasMoved = (fingerprint: string): boolean => {
      const inside = gains.map((own) => own.get(fingerprint) ?? 0);
      const outside = inside.reduce((rest, gain) => rest - gain, this.gains.get(fingerprint) ?? 0);
      return [...inside, outside].some((gain) => gain < 0) && [...inside, outside].some((gain) => gain > 0);
    };
    return this.nonAnchorsIn([...before.values(), ...after.values()].flat()).find((own) =>
      fingerprintsOf(own).some(hasMoved),
    )?.name;
  }

  /** For each fingerprint, how many more activities have it now. */
  private gainsBetween(olds: readonly Activity[], news: readonly Activity[]): Map<string, number> {
    const gains = new Map<string, number>();
    for (const fingerprint of this.nonAnchorsIn(olds).flatMap(fingerprintsOf))
      gains.set(fingerprint, (gains.get(fingerprint) ?? 0) - 1);
    for (const fingerprint of this.nonAnchorsIn(news).flatMap(fingerprintsOf))
      gains.set(fingerprint, (gains.get(fingerprint) ?? 0) + 1);
    return gains;
  }

  private nonAnchorsIn(activities: readonly Activity[]): Activity[] {
    return activities.flatMap(flattenOutline).filter(({ name }) => !this.anchors.has(name));
  }

  private placesIn(regions: Regions): Map<string, string> {
    return new Map(
      [...regions].flatMap(([region, parts]) => this.anchorsIn(parts).map((name) => [name, region] as const)),
    );
  }

  private anchorsIn(activities: readonly Activity[]): string[] {
    return activities.flatMap(flattenOutline).flatMap(({ name }) => (this.anchors.has(name) ? name : []));
  }

  private shares(activity: Activity, others: readonly Activity[]): boolean {
    const theirs = new Set(this.anchorsIn(others));
    return this.anchorsIn([activity]).some((name) => theirs.has(name));
  }

  /** Of an activity with no anchor in it. A named step that only one of the trees has makes no difference. */
  private signatureOf({ kind, isNamed, caption, operation, children }: Activity): string {
    const inner = children.map((child) => this.signatureOf(child)).join('');
    if (kind === 'sequence' || (isNamed && kind === 'step')) return inner;
    return `${kind} ${operation} ${caption} (${inner})`;
  }
}

/** These only wrap others, so that adding or removing one moves nothing. */
const WRAPPERS = ['sequence', 'settlement'];

/** Texts by which an activity that is no anchor can be recognised wherever it moves, even out of a composite. */
function fingerprintsOf({ name, isNamed, kind, operation, caption }: Activity): string[] {
  if (WRAPPERS.includes(kind)) return [];
  if (isNamed) return [`${kind} named ${name.slice(name.lastIndexOf('/') + 1)}`];
  return [`${kind} ${operation}`, `${kind} ${operation} ${caption}`];
}

/** What runs in a slot, one after another. A sequence has no state, so wrapping something in one is no change. */
export function itemsOf(activity: Activity | undefined): Activity[] {
  if (activity?.kind === 'sequence') return activity.children.flatMap(itemsOf);
  return activity ? [activity] : [];
}

/** Nothing would start the further branches of a parallel that is under way, until one of the others has ended. */
export function raisesConcurrency(was: Activity, is: Activity): boolean {
  const unlimited = Number.POSITIVE_INFINITY;
  return was.kind === 'parallel' && (is.concurrency ?? unlimited) > (was.concurrency ?? unlimited);
}

function fixedNamesAmong(activities: readonly Activity[]): string[] {
  const receives = new Map<string | undefined, number>();
  for (const { operation } of activities) receives.set(operation, (receives.get(operation) ?? 0) + 1);
  return activities
    .filter(({ isNamed, kind, operation }) =>
      isNamed ? kind !== 'sequence' : operation && receives.get(operation) === 1,
    )
    .map(({ name }) => name);
}

function structureOf(activities: readonly Activity[]): string {
  return JSON.stringify(
    activities.map(({ name, isNamed, kind, role, caption, operation, graph, children }) => [
      ...[isNamed && name, kind, role, caption, operation, children.length],
      graph && [graph.places, graph.links.map(({ from, to, trigger }) => [from, to, trigger])],
    ]),
  );
}

function only<Item>(items: readonly Item[]): Item | undefined {
  return items.length === 1 ? items[0] : undefined;
}
