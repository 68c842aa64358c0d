import { z } from 'zod';

/** A request as its sender writes it: a field that has a default may be left out. */
export type Outgoing<Schema extends z.ZodType> = Schema extends z.ZodObject
  ? Omit<z.output<Schema>, OptionalIn<z.input<Schema>>> & Partial<z.output<Schema>>
  : z.output<Schema>;

type OptionalIn<Input> = { [Name in keyof Input]-?: object extends Pick<Input, Name> ? Name : never }[keyof Input];

/** A request in its JSON form. Zod applies no defaults in that direction, and the receiver's are the ones that count. */
export function encodeRequest(schema: z.ZodType, request: unknown): z.ZodSafeParseResult<unknown> {
  if (!(schema instanceof z.ZodObject) || typeof request !== 'object' || request === null)
    return schema.safeEncode(request);

  const defaults = Object.entries<z.ZodType>(schema.shape)
    .filter(([name]) => Reflect.get(request, name) === undefined)
    .map(([name, field]) => [name, field.safeParse(undefined).data] as const)
    .filter(([, value]) => value !== undefined);
  const result = schema.safeEncode({ ...request, ...Object.fromEntries(defaults) });
  for (const [name] of defaults) delete result.data?.[name];
  return result;
}
