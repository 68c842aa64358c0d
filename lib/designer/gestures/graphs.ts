// Adds, connects and removes the states of a state machine, and the nodes of a flowchart.
import type { Draft } from '../model/draft.ts';
import { ancestorsOf, entriesOf, isOfType, ownSpots, type Spot, stepTo } from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { replacing } from '../text/source.ts';
import { keyOf, stringOf } from '../text/syntax.ts';
import { addNamed } from './entries.ts';
import type { Outcome } from './placing.ts';
import { addEntry, clear, write } from './writing.ts';

/** A link that holds whatever happens. */
const ALWAYS = 'when: () => true';

export function isPlace({ parent }: Spot): boolean {
  return parent?.part.is === 'map' && parent.part.key?.isPlace === true;
}

export function linksOf(place: Spot): Spot | undefined {
  return stepTo(place, graphOf(place)?.activity?.description.linksProperty ?? '');
}

/** Where the graph names this place: as its first, or as where a link leads. */
export function referencesTo(place: Spot): Spot[] {
  const graph = graphOf(place);
  const name = keyOf(place.item);
  return graph ? ownSpots(graph).filter((own) => isOfType(own, 'place') && stringOf(own.node) === name) : [];
}

export function connect(draft: Draft, at: string, to: string | undefined): Outcome {
  const { parent } = draft.at(at);
  if (!parent || !isPlace(draft.at(at))) throw new Refusal('Only states and nodes can be connected.');
  const { draft: withTarget, focus = '' } = to === undefined ? addNamed(draft, parent) : { draft, focus: to };
  const target = withTarget.at(focus);
  const name = keyOf(target.item);
  if (target.parent?.address !== parent.address || name === undefined)
    throw new Refusal('The two belong to different graphs.');
  return {
    draft: addLink(withTarget, withTarget.at(at), draft.style.quote(name)),
    focus: to === undefined ? focus : at,
  };
}

/** The links that lead to it go with it. */
export function removePlace(draft: Draft, place: Spot): Draft {
  const references = referencesTo(place).filter((own) => !ancestorsOf(own).includes(place));
  if (references.some(({ parent }) => parent === place.parent?.parent))
    throw new Refusal('The graph begins here. First choose another to begin with.');
  const links = references.map((own) => (own.alternative ? own : (own.parent ?? own)).address);
  return [...links.reverse(), place.address].reduce((left, address) => clear(left, left.at(address)), draft);
}

export function renameReferences(draft: Draft, references: readonly Spot[], to: string): Draft {
  return draft.changed(references.flatMap(({ node }) => (node ? replacing(node, draft.style.quote(to)) : [])));
}

function addLink(draft: Draft, from: Spot, to: string): Draft {
  const links = linksOf(from);
  if (!links) throw new Refusal('It is written as code. Add the link there.');
  if (!links.alternative) return addEntry(draft, links, draft.typesetter.inline({ code: `{ to: ${to} }` }, true));

  // A flowchart takes the first route that holds, so a new one goes before the one that always does.
  if (!links.node) return write(draft, links, { code: to });
  const conditional = `{ ${ALWAYS}, to: ${to} }`;
  if (!links.list) return write(draft, links, { code: `[${conditional}, { to: ${draft.source.slice(links.node)} }]` });
  const plain = entriesOf(links).findIndex((route) => !stepTo(route, 'when')?.node);
  return plain < 0 ? addEntry(draft, links, `{ to: ${to} }`) : addEntry(draft, links, conditional, plain);
}

function graphOf(spot: Spot): Spot | undefined {
  return ancestorsOf(spot).find(({ activity }) => activity);
}
