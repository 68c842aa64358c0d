// Sets a property from what was typed or chosen for it.
import type { JsonSchema } from '../../workflow/definition/outline.ts';
import { parseDuration } from '../../workflow/values/duration.ts';
import type { Defined } from '../model/catalogue.ts';
import type { Draft } from '../model/draft.ts';
import { numberFrom } from '../model/fields.ts';
import { isEntry, isOfType, type Spot, stepTo } from '../model/spots.ts';
import { Refusal } from '../refusal.ts';
import { localNameOf } from '../text/imports.ts';
import { parseExpression, typedSnippet } from '../text/snippet.ts';
import { replacing } from '../text/source.ts';
import type { Style } from '../text/style.ts';
import { keyOf, nameOf, stringOf, unwrapped } from '../text/syntax.ts';
import { renameEntry } from './entries.ts';
import { isPlace, referencesTo, renameReferences } from './graphs.ts';
import { renameKeyFinders, renameKeyReads } from './keys.ts';
import {
  assertOperationName,
  declarationOf,
  operationsOf,
  renameUses,
  withoutUnreceivedOperations,
} from './operations.ts';
import { type ProjectContext, referTo } from './tools.ts';
import { clear, write } from './writing.ts';

const CONTEXT_FIELDS = [
  'vars',
  'request',
  'reply',
  'answer',
  'by',
  'caller',
  'item',
  'index',
  'fault',
  'now',
  'instanceId',
  'deps',
];

export function setText(draft: Draft, spot: Spot, typed: string, context: ProjectContext): Draft {
  const { part } = spot;
  const text = typed.trim();
  if (part.is !== 'value') throw new Refusal('That is not a value.');
  if (text === '') return clear(draft, spot);
  const quoted = (): Draft => write(draft, spot, { code: draft.style.quote(text) });

  switch (part.type) {
    case 'text':
    case 'place':
    case 'reference':
      return quoted();
    case 'name':
      return renameActivity(draft, spot, text);
    case 'duration':
      assertDuration(text);
      return quoted();
    case 'number':
      return write(draft, spot, { code: numberFrom(text) });
    case 'flag':
      return write(draft, spot, { code: 'true' });
    case 'operation': {
      // A name that is declared chooses that operation, and any other renames the present one.
      const present = declarationOf(draft, stringOf(spot.node));
      assertOperationName(text);
      return present && !declarationOf(draft, text)
        ? rename(draft, present, text)
        : withoutUnreceivedOperations(draft, quoted());
    }
    case 'service':
      return setService(draft, spot, text, context);
    case 'call':
      return withRequest(quoted(), spot.address, context);
    default:
      throw new Refusal('That is written as code.');
  }
}

export function setCode(draft: Draft, spot: Spot, typed: string): Draft {
  if (typed.trim() === '') return clear(draft, spot);
  const { node, ...snippet } = typedSnippet(asFunction(spot, typed));
  const isInList = isEntry(spot) && spot.item?.type !== 'Property';
  if (node.type === 'SpreadElement' && !isInList) throw new Refusal('A spread can stand only in a list.');
  // A function of the builder is shown as it is written, and so comes back as one.
  return write(draft, spot.isFunction ? { ...spot, isFunction: false } : spot, snippet);
}

/** What names the entry elsewhere follows. */
export function rename(draft: Draft, spot: Spot, typed: string): Draft {
  const [from = '', to] = [keyOf(spot.item), typed.trim()];
  if (from === to) return draft;
  const renamed = renameEntry(draft, spot, to);
  const again = (spots: readonly Spot[]): Spot[] => spots.map(({ address }) => renamed.at(address));
  if (isPlace(spot)) return renameReferences(renamed, again(referencesTo(spot)), to);
  if (isOfType(spot, 'field')) return renameKeyReads(renamed, renamed.at(spot.address), from);
  if (!operationsOf(draft).includes(spot)) return renameKeyFinders(draft, renamed, from, to);
  assertOperationName(to);
  return renameUses(renamed, from, to);
}

/** The service or the activity whose constant is written in the spot. */
export function definedAt(
  { source }: Draft,
  spot: Spot | undefined,
  among: readonly Defined[],
  file: string,
): Defined | undefined {
  const name = nameOf(spot?.node);
  const nameHere = (own: Defined): string | undefined =>
    own.file === file ? own.variable : own.variable && localNameOf(source, file, own.file, own.variable);
  return name === undefined ? undefined : among.find((own) => nameHere(own) === name);
}

/** Where a function of the context is wanted, `vars.amount > 5` means `({ vars }) => vars.amount > 5`. */
function asFunction({ part }: Spot, typed: string): string {
  const { source, node } = parseExpression(typed);
  const { type } = unwrapped(node);
  const taken = CONTEXT_FIELDS.filter((name) => source.names.used.has(name) && !source.names.bound.has(name));
  const isValue = taken.length > 0 || type === 'ObjectExpression' || type === 'ArrayExpression' || type === 'Literal';
  const wantsFunction = part.is === 'value' && /^(async )?\([{)].*=>/.test(part.example);
  if (!wantsFunction || !isValue || type.endsWith('FunctionExpression')) return typed;
  const body = source.slice(node).startsWith('{') ? `(${source.slice(node)})` : source.slice(node);
  const head = taken.length > 0 ? `({ ${taken.join(', ')} })` : '()';
  return source.with([replacing(node, `${head} => ${body}`)]).text.slice(2, -2);
}

function renameActivity(draft: Draft, spot: Spot, name: string): Draft {
  const named = (type: string, text: string | undefined, among: Draft): Spot[] =>
    among.spots.filter((own) => isOfType(own, type) && text !== undefined && stringOf(own.node) === text);
  if (named('name', name, draft).some((other) => other !== spot))
    throw new Refusal(`Another activity is named "${name}".`);
  const renamed = write(draft, spot, { code: draft.style.quote(name) });
  return renameReferences(renamed, named('reference', stringOf(spot.node), renamed), name);
}

function setService(draft: Draft, spot: Spot, id: string, context: ProjectContext): Draft {
  const service = context.services.find((own) => own.id === id);
  if (!service) throw new Refusal('The project no longer has that service.');
  const { draft: importing, name } = referTo(draft, context.file, service);
  const chosen = write(importing, importing.at(spot.address), { code: name });

  const operations = Object.entries(context.outlineOf(service)?.operations ?? {});
  const [first] = operations.find(([, { createsInstance }]) => createsInstance) ?? [];
  const call = chosen.at(`${spot.parent?.address}/operation`);
  return first ? setText(chosen, call, first, context) : chosen;
}

/** A request that is still empty gets the fields of the operation that is now called. */
function withRequest(draft: Draft, call: string, context: ProjectContext): Draft {
  const { parent, node } = draft.at(call);
  const service = definedAt(draft, stepTo(parent, 'to'), context.services, context.file);
  const request = stepTo(parent, 'request');
  const schema = service && context.outlineOf(service)?.operations[stringOf(node) ?? '']?.request;
  const isEmpty = request?.node && draft.source.slice(request.node) === '() => ({})';
  return schema && isEmpty ? write(draft, request, { code: `() => (${emptyValueOf(schema, draft.style)})` }) : draft;
}

function emptyValueOf(schema: JsonSchema, style: Style): string {
  const { type, properties = {}, required = [], format } = schema;
  const [choice] = schema.enum ?? [];
  if (typeof choice === 'string') return style.quote(choice);
  if (format === 'date-time' || format === 'int64') return format === 'int64' ? '0n' : 'new Date()';
  if (type === 'string') return style.quote('');
  if (type !== 'object') return type === 'array' ? '[]' : type === 'boolean' ? 'false' : '0';
  const fields = required.map((name) => `${style.key(name)}: ${emptyValueOf(Object(properties[name]), style)}`);
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

function assertDuration(text: string): void {
  try {
    parseDuration(text);
  } catch (error) {
    throw new Refusal((error as Error).message);
  }
}
