import { isFinished, UNFINISHED } from '../../persistence/contract/instance.ts';
import { type InstanceStore, pagesOf, type StoredShape } from '../../persistence/contract/store.ts';
import { Incompatibility } from '../../workflow/change/incompatibility.ts';
import { readShape } from '../../workflow/change/shape.ts';
import type { Definition } from '../../workflow/definition/definition.ts';
import { flattenOutline, type Outline } from '../../workflow/definition/outline.ts';
import { withPathNames } from '../../workflow/definition/stored-outline.ts';
import { FIRST_SHAPE } from '../../workflow/interpreter/snapshot.ts';
import { readIfPossible } from '../../workflow/interpreter/state-format.ts';
import { ConfigError } from '../config.ts';
import type { Shapes } from './shapes.ts';

const MOST_LINES = 10;

/** A service of a config, with the shapes that are known of it. */
interface Deployed {
  readonly deployment: { readonly name: string; readonly versions: readonly Definition[] };
  readonly shapes: Shapes;
}

/** A version that was edited in place, so that some of its unfinished instances could not go on. */
interface Stranding {
  readonly definition: Definition;
  readonly changes: readonly string[];
  /** Each problem, with the number of instances that have it. */
  readonly problems: ReadonlyMap<string, number>;
  readonly instanceIds: readonly string[];
}

export class StrandingError extends ConfigError {
  readonly strandings: readonly Stranding[];

  constructor(strandings: readonly Stranding[]) {
    super(strandings.map(describeStranding).join('\n\n'));
    this.strandings = strandings;
  }
}

/** What a host does before it runs anything. Each service learns its earlier shapes, and the store gets its present ones. */
export async function deploy(services: readonly Deployed[], store: InstanceStore, now: number): Promise<void> {
  const added = await assertInstancesFit(services, store, now, false);
  if (added.length > 0) await store.addShapes(added);
}

/**
 * Checks that the unfinished instances of each edited version still fit it. A version counts as edited if its shape is
 * not the store's latest or, with `triesAll`, if the store has any other shape of it. Throws if an instance no longer
 * fits, and otherwise resolves to the shapes that the store should add.
 */
export async function assertInstancesFit(
  services: readonly Deployed[],
  store: InstanceStore,
  now: number,
  triesAll: boolean,
): Promise<StoredShape[]> {
  const [counts, stored] = await Promise.all([
    store.count(),
    store.shapes(services.map(({ deployment }) => deployment.name)),
  ]);
  const strandings: Stranding[] = [];
  const added: StoredShape[] = [];

  for (const { deployment, shapes } of services) {
    for (const definition of deployment.versions) {
      const own = shapes.storedShapeOf(definition);
      const isThis = ({ service, version }: { service: string; version: number }): boolean =>
        service === own.service && version === own.version;
      const hasInstances = counts.some((count) => isThis(count) && !isFinished(count.status));
      const earlier = stored.filter(isThis);
      if (hasInstances && earlier.length === 0) added.push(firstShapeOf(own, shapes.shapeOf(definition).outline));
      const known = [...earlier, ...added.filter(isThis)];
      shapes.learn(known);

      const isLast = known.at(-1)?.id === own.id;
      if (!isLast) added.push(own);
      const before = known.findLast(({ id }) => id !== own.id);
      if (!hasInstances || !before || (isLast && !triesAll)) continue;

      const stranded = await strandedInstances(definition, shapes, store, now);
      const changes = changesBetween(readShape(before.content).outline, shapes.shapeOf(definition).outline);
      if (stranded.instanceIds.length > 0) strandings.push({ definition, changes, ...stranded });
    }
  }
  if (strandings.length > 0) throw new StrandingError(strandings);
  return added;
}

/** Instances in a store with no shape are from 0.1.0, and nothing says what that ran. It is taken to be what runs now. */
function firstShapeOf(own: StoredShape, outline: Outline): StoredShape {
  return {
    ...own,
    id: FIRST_SHAPE,
    content: JSON.stringify({ outline: { ...outline, tree: withPathNames(outline.tree) } }),
  };
}

async function strandedInstances(
  definition: Definition,
  shapes: Shapes,
  store: InstanceStore,
  now: number,
): Promise<Pick<Stranding, 'problems' | 'instanceIds'>> {
  const problems = new Map<string, number>();
  const instanceIds: string[] = [];

  for await (const page of pagesOf(store, { services: [definition.name], statuses: UNFINISHED })) {
    const ids = page.filter(({ version }) => version === definition.version).map(({ id }) => id);
    for (const { id, state } of await store.get(ids)) {
      // An unreadable instance is suspended when it is next loaded. It must not keep a host from starting.
      const snapshot = readIfPossible(state);
      try {
        if (snapshot && shapes.knows(snapshot, definition)) shapes.fit(snapshot, definition, id, now);
      } catch (error) {
        if (!(error instanceof Incompatibility)) throw error;
        problems.set(error.message, (problems.get(error.message) ?? 0) + 1);
        instanceIds.push(id);
      }
    }
  }
  return { problems, instanceIds };
}

function changesBetween(before: Outline, after: Outline): string[] {
  const partsOf = ({ tree, variables }: Outline): Map<string, string> =>
    new Map([
      // An unnamed activity is called after its position, so its name would change with its neighbours.
      ...flattenOutline(tree)
        .filter(({ isNamed, operation }) => isNamed || operation)
        .map(({ name, kind }): [string, string] => [`the activity "${name}"`, kind]),
      ...Object.entries(variables.properties ?? {}).map(([name, schema]): [string, string] => [
        `the variable ${name}`,
        JSON.stringify(schema),
      ]),
    ]);
  const [was, is] = [partsOf(before), partsOf(after)];
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((part) => was.get(part) !== is.get(part))
    .map((part) => `${is.has(part) ? (was.has(part) ? 'changed' : 'added') : 'removed'} ${part}`);
}

function describeStranding({ definition: { name, version }, changes, problems, instanceIds }: Stranding): string {
  const list = (lines: readonly string[]): string[] => [
    ...lines.slice(0, MOST_LINES).map((line) => `  - ${line}`),
    ...(lines.length > MOST_LINES ? [`  and ${lines.length - MOST_LINES} more`] : []),
  ];
  return [
    `Version ${version} of ${name} was edited, and ${instanceIds.length} of its unfinished instances no longer fit it.`,
    ...(changes.length > 0 ? ['What changed:', ...list(changes)] : []),
    'What no longer fits:',
    ...list(Array.from(problems, ([problem, count]) => `${problem} (${count})`)),
    `Put version ${version} back as it was, and list the edit beside it as version ${version + 1}. Or first end those instances, such as ${instanceIds[0]}.`,
  ].join('\n');
}
