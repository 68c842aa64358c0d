import { z } from 'zod';
import { type InboxEntry, MESSAGE_COMMANDS } from '../../persistence/contract/inbox.ts';
import { publishedVersions } from '../../persistence/postgres/catalogue.ts';
import { idSchema } from '../../persistence/query/filter.ts';
import { scopeOf } from '../../settings/scope.ts';
import type { PostedMessage } from '../../workflow/interpreter/inbox-item.ts';
import { readIfPossible } from '../../workflow/interpreter/state-format.ts';
import { type Json, toMaskedJson } from '../../workflow/values/masking.ts';
import { decodeValue, encodeValue } from '../../workflow/values/storable.ts';
import { databaseTime } from '../core/database-time.ts';
import { AdminError } from '../core/errors.ts';
import { defineUseCase, type Page, reason } from '../core/use-case.ts';
import { hiddenFields } from './detail.ts';
import { type Found, locate, noteOn } from './locate.ts';
import { isoTime } from './row.ts';

const PAGE_SIZE = 20;
const LARGEST_SHOWN = 1024 * 1024;

/** Children's reports wait in the same inbox, so far more entries than a page may have to be passed over. */
const MOST_ENTRIES = 100_000;

const position = z.coerce.number().pipe(z.int32());

export interface InboxMessage {
  readonly position: number;
  /** One that is `waiting` is set aside if the instance comes to rest without it. An `early` one waits until the end. */
  readonly state: 'waiting' | 'early' | 'set-aside';
  readonly at: string;
  readonly bytes: number;
  /** These three are null for a message of over 1 MiB, and the request also for an observer. */
  readonly operation: string | null;
  readonly caller: string | null;
  readonly request: Json;
}

type Entry = InboxEntry & { readonly isSetAside?: boolean };

export const listMessages = defineUseCase(
  {
    route: 'GET /instances/{id}/messages',
    summary: "List the messages in an instance's inbox, with those that are set aside",
    role: 'observer',
    input: z.strictObject({ id: idSchema, cursor: position.optional() }),
  },
  async (session, { id, cursor }): Promise<Page<InboxMessage>> => {
    const found = await locate(session, id, 'observer');
    const { instance, service } = found;
    const versions = await publishedVersions(session.sql, [service.name]);
    const operations = versions.find(({ version }) => version === instance.version)?.outline.operations;
    const hidden = hiddenFields(service.name, versions);
    const seesData = session.may('operator', scopeOf(service));

    const entries = await entriesAfter(found, cursor);
    const items = entries.slice(0, PAGE_SIZE).map(async (entry): Promise<InboxMessage> => {
      const message = await contentOf(found, entry);
      const isEarly = entry.isEarly || operations?.[message?.operation ?? '']?.isEarly;
      const request = message && ('body' in message ? message.body : message.request);
      return {
        position: entry.position,
        state: entry.isSetAside ? 'set-aside' : isEarly ? 'early' : 'waiting',
        at: isoTime(entry.at),
        bytes: entry.bytes,
        operation: message?.operation ?? null,
        caller: message?.caller ?? null,
        request: seesData ? ((toMaskedJson({ request }, hidden) as { request?: Json }).request ?? null) : null,
      };
    });
    const last = entries.length > PAGE_SIZE ? entries[PAGE_SIZE - 1] : undefined;
    return { items: await Promise.all(items), nextCursor: last ? String(last.position) : null };
  },
);

export const commandMessage = defineUseCase(
  {
    route: 'POST /instances/{id}/messages/{position}/{command}',
    summary: 'Deliver or discard a message that is set aside',
    role: 'operator',
    input: z.strictObject({ id: idSchema, position, command: z.enum(MESSAGE_COMMANDS), reason }),
  },
  async (session, { id, position, command: name, reason }): Promise<{ id: string }> => {
    const found = await locate(session, id, 'operator');
    const command = { name, position, at: await databaseTime(session.sql) };
    await found.source.audited(
      noteOn(found, `${name}-message`, reason),
      async (source) => {
        const refusal = await source.commandMessage(id, command);
        if (refusal !== undefined) throw new AdminError('refused', `Cannot ${name} the message. ${refusal}`);
      },
      () => ({ before: { position } }),
    );
    return { id };
  },
);

async function entriesAfter({ instance, source }: Found, after = -(2 ** 31)): Promise<Entry[]> {
  const [waiting, setAside] = await Promise.all([
    source.inbox(instance.id, { after, limit: MOST_ENTRIES, mostBytes: LARGEST_SHOWN }),
    source.inbox(instance.id, { after, limit: PAGE_SIZE + 1, mostBytes: LARGEST_SHOWN, isSetAside: true }),
  ]);
  return [
    ...heldInState(instance.state).filter((entry) => entry.position > after),
    ...waiting.filter(({ kind }) => kind === 'message'),
    ...setAside.map((entry) => ({ ...entry, isSetAside: true })),
  ].sort((a, b) => a.position - b.position);
}

/** Version 0.1.0 kept early messages in the state. The instance's next save moves it to the inbox, at these positions. */
function heldInState(state: string): Entry[] {
  return (readIfPossible(state)?.held ?? []).map(({ at, ...message }, index, { length }) => {
    const content = encodeValue(message);
    return { kind: 'message', position: index - length, at, isEarly: true, bytes: Buffer.byteLength(content), content };
  });
}

/** An entry that came behind large ones is without its content, and is read again by itself. */
async function contentOf({ instance, source }: Found, entry: Entry): Promise<PostedMessage | undefined> {
  const { position, isSetAside, bytes } = entry;
  const query = { after: position - 1, isSetAside, limit: 1, mostBytes: LARGEST_SHOWN };
  const [read] =
    entry.content !== undefined || bytes > LARGEST_SHOWN ? [entry] : await source.inbox(instance.id, query);
  return read?.position === position && read.content ? (decodeValue(read.content) as PostedMessage) : undefined;
}
