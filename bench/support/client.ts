import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Calls one server over connections that stay open. It is lighter than `fetch`, which counts where it shares the server's cores. */
export class Client {
  readonly url: string;
  private readonly headers: Record<string, string>;
  private readonly agent = new Agent({ keepAlive: true });

  constructor(url: string, headers: Record<string, string> = {}) {
    this.url = url;
    this.headers = headers;
  }

  /** Rejects unless the answer is a success. */
  send(method: string, path: string, body?: string, type = 'application/json'): Promise<string> {
    return new Promise((resolve, reject) => {
      const options = { method, agent: this.agent, headers: { ...this.headers, 'content-type': type } };
      request(this.url + path, options, async (response) => {
        const answer = await text(response);
        if (Number(response.statusCode) < 300) resolve(answer);
        else reject(new Error(`${method} ${path} has answered ${response.statusCode}: ${answer.slice(0, 300)}`));
      })
        .on('error', reject)
        .end(body);
    });
  }

  async get<Answer>(path: string): Promise<Answer> {
    return JSON.parse(await this.send('GET', path));
  }

  async post<Answer>(path: string, body: object): Promise<Answer> {
    return JSON.parse(await this.send('POST', path, JSON.stringify(body)));
  }
}
