import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './client.ts';
import { figure, median, milliseconds, percentile, perSecond, times } from './measuring.ts';

const DASHBOARDS = 10;
/** Between an open page's refreshes. */
const PAUSE = 1500;

type Result = [what: string, figure: string];

/** Work that touches many instances or records, or that goes on beside a host's load. */
export class HeavyWork {
  private readonly host: Client;
  private readonly api: Client;

  constructor(host: Client, api: Client) {
    this.host = host;
    this.api = api;
  }

  /** In rounds with and without, so that a slow spell of the machine does not fall on one side. */
  async dashboards(url: string, cookie: string): Promise<Result> {
    const refreshes = new Client(url, { cookie, rsc: '1' });
    const load = (): Promise<number> => perSecond(6, 64, () => this.open({}).then((id) => this.close(id)));
    const shares: number[] = [];
    await load();
    while (shares.length < 5) {
      const alone = await load();
      let isOver = false;
      const watchers = times(DASHBOARDS, DASHBOARDS, async (index) => {
        for (await sleep((index * PAUSE) / DASHBOARDS); !isOver; await sleep(PAUSE))
          await refreshes.send('GET', '/?_rsc');
      });
      shares.push((await load()) / alone);
      isOver = true;
      await watchers;
    }
    return [`A busy host's throughput with ${DASHBOARDS} dashboards open`, `${figure(100 * percentile(shares, 0.5))}%`];
  }

  async timeline(rounds: number): Promise<Result> {
    const key = await this.open({ amount: -1, rounds });
    const [{ id }] = (await this.api.get<{ items: [{ id: string }] }>(`/instances?key=${key}`)).items;
    const faults = `/events?instance=${id}&severity=error`;
    while (!(await this.api.get<{ total: number }>(faults)).total) await sleep(100);

    const page = [`/instances/${id}`, `/events?instance=${id}&order=oldest`, faults];
    const time = await median(() => Promise.all(page.map((path) => this.api.get(path))));
    return [`An instance's details, timeline and faults, after ${figure(rounds)} rounds`, `${figure(time)} ms`];
  }

  async bulk(command: string, filter: object): Promise<Result> {
    let [progress, calls] = [{ id: '', done: 0, finished: false }, 0];
    const callers = times(4, 4, async () => {
      for (; !progress.finished; calls++) await this.open({});
    });
    const time = await milliseconds(async () => {
      progress = await this.api.post('/bulk', { command, filter });
      while (!progress.finished) progress = await sleep(50).then(() => this.api.get(`/bulk/${progress.id}`));
    });
    await callers;
    return [
      `Bulk ${command} of ${figure(progress.done)}, while calls come at ${rate(calls, time)}`,
      rate(progress.done, time),
    ];
  }

  async export(what: string, path: string): Promise<Result> {
    let rows = 0;
    const time = await milliseconds(async () => {
      rows = (await this.api.send('GET', path)).split('\n').length - 2;
    });
    return [`CSV export of ${figure(rows)} ${what}`, rate(rows, time)];
  }

  async purge(what: string, before: string): Promise<Result> {
    let count = 0;
    const time = await milliseconds(async () => {
      ({ count } = await this.api.post<{ count: number }>('/purge', { what, before }));
    });
    return [`Purge of ${figure(count)} ${what}`, rate(count, time)];
  }

  private async open(fields: object): Promise<string> {
    const id = randomUUID();
    await this.host.post('/Open', { id, amount: 1, ...fields });
    return id;
  }

  private close(id: string): Promise<unknown> {
    return this.host.post('/Close', { id });
  }
}

function rate(count: number, milliseconds: number): string {
  return `${figure((1000 * count) / milliseconds)} a second`;
}
