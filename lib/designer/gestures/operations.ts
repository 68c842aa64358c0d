// Keeps a service's operations in step with the activities that receive them.
import { NAME_PATTERN, NAME_RULE } from '../../workflow/definition/mistakes.ts';
import type { MessageTemplate } from '../../workflow/description.ts';
import type { Draft } from '../model/draft.ts';
import { entriesOf, isActivity, isOfType, type Spot } from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { replacing } from '../text/source.ts';
import { childrenOf, keyOf, literalOf, propertyOf, stringOf } from '../text/syntax.ts';
import { TakenNames } from '../text/taken-names.ts';
import { fromTemplate } from './adapting.ts';
import { keysSetBy, suggestedKey } from './keys.ts';
import { addEntry, clear } from './writing.ts';

const OPERATIONS = 'service/operations';

/** Declares the operation of a new receive. If that must find its instance and no key is set yet, the first receive sets one. */
export function withOperation(draft: Draft, template: MessageTemplate): { draft: Draft; template: string } {
  const { style, source } = draft;
  const declared = operationsOf(draft).flatMap(({ item }) => keyOf(item) ?? []);
  const creating = draft.spots.find(({ step, node }) => step === 'createsInstance' && literalOf(node) === true);
  const isFirst = !creating && !hasCodeBox(draft);
  const [setKey] = keysSetBy(draft);
  const key = style.key(setKey ?? suggestedKey(draft));

  const name = new TakenNames([...declared, ...source.names.strings]).claim(isFirst ? 'Start' : 'Request', '');
  const { code, declaration } = template({ operation: style.quote(name), key, isFirst });
  const entry = `${name}: ${fromTemplate(draft, draft.service, declaration).code}`;
  const declaring = addEntry(draft, draft.at(OPERATIONS), draft.typesetter.inline({ code: entry }, true));

  const keys = setKey === undefined && creating?.parent && declaring.at(`${creating.parent.address}/initializes`);
  return {
    template: code,
    draft: keys ? addEntry(declaring, keys, `${key}: ({ instanceId }) => instanceId`) : declaring,
  };
}

export function operationsOf(draft: Draft): Spot[] {
  return entriesOf(draft.find(OPERATIONS));
}

export function declarationOf(draft: Draft, operation: string | undefined): Spot | undefined {
  return operationsOf(draft).find(({ item }) => operation !== undefined && keyOf(item) === operation);
}

export function assertOperationName(name: string): void {
  if (!NAME_PATTERN.test(name)) throw new Refusal(`The name of an operation ${NAME_RULE}.`);
}

/** Also where a schedule names it. */
export function renameUses(draft: Draft, from: string, to: string): Draft {
  const uses = draft.spots.flatMap((spot) => (isOfType(spot, 'operation') && spot.node) || []);
  const schedules = draft.find('service/schedules')?.node;
  for (const schedule of schedules ? childrenOf(schedules) : []) {
    const use = schedule.type === 'Property' && propertyOf(schedule.value, 'operation');
    if (use) uses.push(use);
  }
  return draft.changed(
    uses.filter((node) => stringOf(node) === from).map((node) => replacing(node, draft.style.quote(to))),
  );
}

/** A service does not load with an operation that nothing receives, so one goes with its last receive. */
export function withoutUnreceivedOperations(before: Draft, after: Draft): Draft {
  const receivedIn = ({ spots }: Draft): string[] =>
    spots.filter((spot) => isOfType(spot, 'operation')).flatMap(({ node }) => stringOf(node) ?? []);
  const left = receivedIn(after);
  return receivedIn(before)
    .filter((name) => !left.includes(name) && !(hasCodeBox(after) && after.source.names.strings.has(name)))
    .reduce((draft, name) => {
      const declaration = declarationOf(draft, name);
      return declaration ? clear(draft, declaration) : draft;
    }, after);
}

/** Nobody can tell what a code box receives. It may be any operation that a string in the file names. */
function hasCodeBox({ spots }: Draft): boolean {
  return spots.some((spot) => isActivity(spot) && spot.node && !spot.activity);
}
