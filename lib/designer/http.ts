// The designer's one route. It writes code that will run, so it checks its callers more strictly than any other.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { parseJson, readBody, UnreadableBody } from '../wire/body.ts';
import { problemOf } from '../wire/problem.ts';
import { describeIssue } from '../workflow/values/fields.ts';
import type { Designer } from './designer.ts';
import { gestureSchema } from './gestures/gesture.ts';
import { Refusal } from './refusal.ts';
import type { View } from './view/view.ts';

const LARGEST_BODY_KIB = 4096;

const requestSchema = z.strictObject({
  service: z.string().optional(),
  revision: z.string().optional(),
  selected: z.string().optional(),
  gesture: gestureSchema.optional(),
  create: z.strictObject({ name: z.string(), application: z.string() }).optional(),
  terminateStranded: z.literal(true).optional(),
});

export type DesignerRequest = z.output<typeof requestSchema>;

/** A refusal comes with the view too, since the reason may be that the file has changed. */
export interface DesignerAnswer extends View {
  readonly refusal?: string;
}

export interface DesignerServices {
  readonly designer: Designer;
  isAdministrator(request: IncomingMessage): Promise<boolean>;
  terminateStranded(): void;
}

export async function serveDesigner(
  services: DesignerServices,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const send = (status: number, body: object): void => {
    const type = status === 200 ? 'application/json' : 'application/problem+json';
    response.writeHead(status, { 'content-type': type, 'cache-control': 'no-store' }).end(JSON.stringify(body));
  };
  const refuse = (status: number, code: string, detail: string): void => send(status, problemOf(status, code, detail));

  try {
    // A page on another port of this machine gets the cookie sent along, so the cookie alone proves nothing.
    const { origin, host } = request.headers;
    if (request.method !== 'POST' || origin !== `http://${host}`)
      return refuse(403, 'not-allowed', "Only the designer's own page may ask this.");
    if (!(await services.isAdministrator(request)))
      return refuse(401, 'sign-in-required', 'Reload the page, and sign in as an administrator of the farm.');

    const body = await readBody(request, request.headers['content-length'], LARGEST_BODY_KIB);
    const { data, error } = requestSchema.safeParse(parseJson(body));
    return error ? refuse(400, 'invalid-input', describeIssue(error)) : send(200, answer(services, data));
  } catch (error) {
    if (error instanceof UnreadableBody) return refuse(error.status, error.code, error.message);
    console.error(error);
    refuse(500, 'failed', 'The designer has failed. The terminal has the cause.');
  }
}

export function answer(
  { designer, terminateStranded }: Omit<DesignerServices, 'isAdministrator'>,
  asked: DesignerRequest,
): DesignerAnswer {
  const { gesture, create, ...page } = asked;
  try {
    if (asked.terminateStranded) terminateStranded();
    if (create) return designer.view({ service: designer.create(create) });
    return designer.view({ ...page, selected: (gesture && designer.edit(page, gesture)) ?? page.selected });
  } catch (error) {
    if (error instanceof Refusal) return { ...designer.view(page), refusal: error.message };
    throw error;
  }
}
