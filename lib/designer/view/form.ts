// The properties pane for what is selected, made from its description.
import type { JsonSchema, Outline } from '../../workflow/definition/outline.ts';
import type { Entries, Value } from '../../workflow/description.ts';
import { isPlace } from '../gestures/graphs.ts';
import { keysSetBy, suggestedKey } from '../gestures/keys.ts';
import { declarationOf, operationsOf } from '../gestures/operations.ts';
import type { ProjectContext } from '../gestures/tools.ts';
import { definedAt } from '../gestures/values.ts';
import { isUsableIn, labelOf } from '../model/catalogue.ts';
import type { Draft } from '../model/draft.ts';
import { fieldAt } from '../model/fields.ts';
import {
  ancestorsOf,
  codeIn,
  entriesOf,
  isActivity,
  isOfType,
  isRuledOut,
  NAMING,
  nameSpotOf,
  operationAt,
  ownSpots,
  type Spot,
  stepTo,
} from '../model/spots.ts';
import { keyOf, literalOf, nameOf, stringOf } from '../text/syntax.ts';
import { keyReaders } from './key-readers.ts';
import { titleOf, toolOf } from './titles.ts';
import type { Choice, EntriesProperty, Form, Property, ValueProperty } from './view.ts';

const PLAIN_TYPES = ['text', 'name', 'reference', 'place', 'operation', 'call', 'duration', 'number', 'flag'];

export class Forms {
  private readonly draft: Draft;
  private readonly context: ProjectContext;
  private readonly outline: Outline | undefined;

  constructor(draft: Draft, context: ProjectContext, outline: Outline | undefined) {
    this.draft = draft;
    this.context = context;
    this.outline = outline;
  }

  /** Of an activity, of a state or a node, or else of the service. */
  of(address: string): Form {
    const { draft } = this;
    const found = draft.find(address);
    const spot = found?.node && (isActivity(found) || isPlace(found)) ? found : draft.service;
    const completions = this.completionsAt(spot);
    if (spot === draft.service) return { title: 'Service', properties: this.within(spot), completions };

    if (isPlace(spot)) {
      const entries = this.entries(spot.parent as Spot, spot.parent?.part as Entries, [spot]);
      return { title: keyOf(spot.item) ?? '', properties: [{ ...entries, label: '', canAdd: false }], completions };
    }
    const title = titleOf(draft, spot, this.context);
    if (spot.activity) return { title, purpose: toolOf(spot)?.purpose, properties: this.ofActivity(spot), completions };
    const purpose = 'Code that makes activities. The designer does not look inside it.';
    return { title, purpose, properties: [this.asCode(spot, 'Code')], completions };
  }

  /** With the messages of its operation, and the code of the activity that it runs. */
  private ofActivity(spot: Spot): Property[] {
    const name = nameSpotOf(spot) ?? stepTo(spot, NAMING);
    const own = this.within(spot).filter(({ at }) => at !== name?.address && !at.endsWith(`/${NAMING}`));
    const declaration = declarationOf(this.draft, operationAt(spot));
    const hasReply = stepTo(spot, 1, 'reply') !== undefined;
    const messages = ['request', hasReply ? 'reply' : 'early'].flatMap((step) =>
      this.properties(stepTo(declaration, step)),
    );
    const defined = this.draft.ownActivities.get(
      nameOf(ownSpots(spot).find((part) => isOfType(part, 'reusable'))?.node) ?? '',
    );

    const [operation, ...rest] = own;
    return operationAt(spot) === undefined || !operation
      ? [...this.properties(name), ...own, ...this.properties(defined)]
      : [operation, ...messages, ...rest, ...this.properties(name)];
  }

  private within(spot: Spot): Property[] {
    const parts = spot.activity?.description.parts;
    if (parts?.is !== 'list') return spot.inner.flatMap((own) => this.properties(own));
    return spot.activity?.method === 'sequence' ? [] : [this.entries(spot, parts, entriesOf(spot))];
  }

  private properties(spot: Spot | undefined): Property[] {
    if (!spot || isRuledOut(spot)) return [];
    const { part, node, list, parent, address } = spot;
    if (part.is === 'activity' || part.is === 'either') return [];
    if (part.is === 'value') return [this.value(spot, part)];
    if (node && !list) return [this.asCode(spot, part.label ?? 'Options')];
    if (part.is === 'group') {
      const properties = this.within(spot);
      return part.label ? [{ is: 'group', at: address, label: part.label, properties }] : properties;
    }
    const mayBeSpread = !node && parent?.list?.items.some(({ type }) => type === 'SpreadElement');
    return mayBeSpread ? [] : [this.entries(spot, part, entriesOf(spot))];
  }

  private entries(holder: Spot, part: Entries, spots: readonly Spot[]): EntriesProperty {
    const { is, label, hint, noun, item, key, template } = part;
    const isBranch = noun === 'branch';
    const entries = spots.map((entry) => {
      const isWhole = entry.node?.type !== 'SpreadElement';
      const branch = isBranch && [entry, ...entry.inner].find(isActivity);
      return {
        at: entry.address,
        key: branch ? titleOf(this.draft, branch, this.context) : keyOf(entry.item),
        properties: isWhole ? this.properties(entry) : isBranch ? [] : [this.asCode(entry, 'Code')],
      };
    });
    const isKeys = item.is === 'value' && item.type.endsWith('Key');
    return {
      is,
      at: holder.address,
      label,
      hint,
      noun,
      entries,
      keyLabel: key?.label,
      canAdd: template !== undefined,
      keys: isKeys ? this.keys(holder, item) : undefined,
    };
  }

  private keys(holder: Spot, { type }: Value): EntriesProperty['keys'] {
    const { draft, outline } = this;
    const [names, own] = [keysSetBy(draft), entriesOf(holder).map(({ item }) => keyOf(item))];
    const service = stringOf(stepTo(draft.service, 'name')?.node) ?? '';
    const operation = operationAt(ancestorsOf(holder).find(isActivity) ?? holder);
    return {
      suggested: (type === 'requestKey' && names.find((name) => !own.includes(name))) || suggestedKey(draft),
      names,
      readers: keyReaders({ type, service, outline, operation }, draft.style),
    };
  }

  private value(spot: Spot, { type, label, hint, example }: Value): ValueProperty {
    const { node } = spot;
    const plain = node ? literalOf(node)?.toString() : '';
    const isFitting =
      !node || typeof literalOf(node) === ({ number: 'number', flag: 'boolean' }[type as string] ?? 'string');
    const text = PLAIN_TYPES.includes(type) && isFitting && !/[\r\n]/.test(plain ?? '') ? plain : undefined;
    return {
      ...this.asCode(spot, label),
      type,
      hint,
      example,
      text: type === 'service' ? this.serviceAt(spot) : text,
      field: type === 'field' && node ? fieldAt(this.draft.source, node) : undefined,
      choices: this.choicesFor(spot, type),
    };
  }

  private asCode(spot: Spot, label: string): ValueProperty {
    const code = codeIn(this.draft.source, spot).replaceAll('\r', '\n');
    return { is: 'value', type: 'code', at: spot.address, label, example: '', code };
  }

  private serviceAt(spot: Spot | undefined): string {
    return definedAt(this.draft, spot, this.context.services, this.context.file)?.id ?? '';
  }

  private choicesFor(spot: Spot, type: Value['type']): Choice[] | undefined {
    const { draft, context } = this;
    const named = (names: readonly (string | undefined)[]): Choice[] =>
      names.flatMap((name) => (name === undefined ? [] : { label: name, value: name }));
    switch (type) {
      case 'service':
        return context.services
          .filter((own) => isUsableIn(context.file, own) && !(own.file === context.file && own.index >= draft.index))
          .map((own) => ({ label: `${labelOf(own)} (${own.file})`, value: own.id }));
      case 'call': {
        const service = context.services.find(({ id }) => id === this.serviceAt(stepTo(spot.parent, 'to')));
        const operations = service && context.outlineOf(service)?.operations;
        return operations && named(Object.keys(operations));
      }
      case 'place':
        return named(
          ownSpots(ancestorsOf(spot).find(isActivity) ?? spot)
            .filter(isPlace)
            .map(({ item }) => keyOf(item)),
        );
      case 'operation':
        return named(operationsOf(draft).map(({ item }) => keyOf(item)));
      case 'reference':
        return named(
          draft.spots
            .filter(({ activity }) => activity?.method === 'compensable')
            .map((own) => stringOf(nameSpotOf(own)?.node)),
        );
      default:
        return undefined;
    }
  }

  /** From the tables where there are some, which is at once, and otherwise from the last load. */
  private completionsAt(spot: Spot): Form['completions'] {
    const around = [spot, ...ancestorsOf(spot)].filter(isActivity);
    const operation = around.map(operationAt).find((name) => name !== undefined);
    const [declared, loaded] = [declarationOf(this.draft, operation), this.outline?.operations[operation ?? '']];
    const fieldsOf = (table: Spot | undefined, schema?: JsonSchema): string[] => [
      ...new Set([
        ...entriesOf(table).flatMap(({ item }) => keyOf(item) ?? []),
        ...Object.keys((!table?.list && schema?.properties) || {}),
      ]),
    ];
    return {
      vars: fieldsOf(stepTo(this.draft.service, 'variables'), this.outline?.variables),
      request: fieldsOf(stepTo(declared, 'request'), loaded?.request),
      reply: fieldsOf(stepTo(declared, 'reply'), loaded?.reply),
      answer: fieldsOf(around.map((own) => stepTo(own, 1, 'answer')).find(Boolean)),
      fault: ['code', 'message', 'activity', 'data'],
    };
  }
}
