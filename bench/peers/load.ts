import { Client } from 'undici';
import { type Engine, PORT } from './engines.ts';

/** One connection that waits for each answer before its next call, and checks it. */
export class Caller {
  private readonly engine: Engine;
  private readonly client = new Client(`http://127.0.0.1:${PORT}`);

  constructor(engine: Engine) {
    this.engine = engine;
  }

  async create(number: number): Promise<string> {
    const { id } = await this.post(this.engine.createPath(), {
      amount: 1 + (number % 5000),
      description: `Taxi to the airport #${number}`,
    });
    if (!id?.startsWith('R-')) throw new Error(`create has answered with the id ${id}.`);
    return id;
  }

  async decide(id: string, approved: boolean): Promise<void> {
    const { status } = await this.post(this.engine.decidePath(id), { id, approved });
    if (status !== (approved ? 'approved' : 'rejected'))
      throw new Error(`decide has answered with the status ${status}.`);
  }

  close(): Promise<void> {
    return this.client.close();
  }

  /** On undici's lowest level, because the load shares its cores with the engine. */
  private post(path: string, body: object): Promise<Record<string, string | undefined>> {
    return new Promise((resolve, reject) => {
      let text = '';
      this.client.dispatch(
        { path, method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) },
        {
          onRequestStart: () => {},
          onResponseData: (_controller, chunk) => {
            text += chunk;
          },
          onResponseEnd: () => resolve(JSON.parse(text)),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
  }
}

export interface Load {
  readonly callers: number;
  readonly seconds: number;
  readonly most?: number;
}

export async function runLoad(
  engine: Engine,
  { callers, seconds, most = 500_000 }: Load,
  task: (caller: Caller, number: number) => Promise<unknown>,
): Promise<{ count: number; perSecond: number }> {
  const began = performance.now();
  let count = 0;
  const keepCalling = async (): Promise<void> => {
    const caller = new Caller(engine);
    while (count < most && performance.now() - began < seconds * 1000) await task(caller, count++);
    await caller.close();
  };
  await Promise.all(Array.from({ length: callers }, keepCalling));
  return { count, perSecond: count / ((performance.now() - began) / 1000) };
}
