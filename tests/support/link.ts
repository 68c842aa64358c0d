import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** It announces 18 bytes and two fields. */
const START_OF_A_ROW = Buffer.from('D\0\0\0\x12\0\x02');

/** The network between one process and the database, on loopback, where a test can break it. */
export async function createLink(databasePort: () => number) {
  const sockets = new Set();
  let state: 'open' | 'stalled' | 'cut' = 'open';
  let trap:
    | {
        text: string;
        kind: 'answer' | 'statement' | 'stall';
        error?: Buffer;
        spring(deliver?: () => Promise<unknown>): void;
      }
    | undefined;

  const server = createServer({ noDelay: true }, (client) => {
    if (state === 'cut') return client.resetAndDestroy();
    const database = connect({ port: databasePort(), host: '127.0.0.1', noDelay: true });
    let onAnswer: (() => void) | undefined;
    let isHeld = false;

    client.on('data', (data) => {
      if (!trap || !data.includes(trap.text)) return database.write(data);
      const { kind, spring, error } = trap;
      trap = undefined;
      if (kind === 'stall') {
        database.write(data);
        return become('stalled', 'pause');
      }
      const deliver = () =>
        new Promise((resolve) => {
          onAnswer = () => {
            if (error && client.writable) client.write(error);
            resolve(spring());
          };
          database.write(data);
        });
      if (kind === 'answer') return deliver();
      isHeld = true;
      client.destroy();
      spring(deliver);
    });
    database.on('data', (data) => {
      if (!onAnswer) return client.write(data);
      // The server says that it is ready again only after it has committed.
      if (!data.includes('Z\0\0\0\x05')) return;
      database.destroy();
      onAnswer();
    });

    for (const socket of [client, database]) {
      sockets.add(socket);
      if (state === 'stalled') socket.pause();
      socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    }
    client.on('close', () => isHeld || database.end());
    database.on('close', () => {
      client.end();
      onAnswer?.();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const become = (next: typeof state, action: 'pause' | 'resume' | 'destroy') => {
    state = next;
    for (const socket of sockets) socket[action]();
  };
  const setTrap = (text, kind, error = undefined) =>
    new Promise<() => Promise<unknown>>((spring) => {
      trap = { text, kind, error, spring };
    });

  return {
    port: server.address().port as number,
    /** Nothing gets through, and nobody is told. It all arrives after `mend`. */
    stall: () => become('stalled', 'pause'),
    /** Likewise, from the moment that the next statement with this text has got through. */
    stallAfter: (text: string) => void setTrap(text, 'stall'),
    /** Connections break, and new ones are refused. */
    cut: () => become('cut', 'destroy'),
    mend: () => become('open', 'resume'),
    /** The next statement with this text is carried out, and its connection breaks in place of the answer. */
    loseAnswerTo: (text: string) => setTrap(text, 'answer'),
    /** Likewise, but an error with these fields comes first, as from a pooler. */
    replaceAnswerTo: (text: string, fields: Record<string, string>) => setTrap(text, 'answer', errorWith(fields)),
    /** Likewise, but that error comes in the middle of a row, as when the server has crashed behind a pooler. */
    breakOffAnswerTo: (text: string) =>
      setTrap(text, 'answer', Buffer.concat([START_OF_A_ROW, errorWith({ S: 'FATAL', M: 'server conn crashed?' })])),
    /** The next such statement's connection breaks. Resolves to what lets the statement arrive after all. */
    delay: (text: string) => setTrap(text, 'statement'),
    close() {
      become('cut', 'destroy');
      server.close();
    },
  };
}

function errorWith(fields: Record<string, string>) {
  const body = Object.entries(fields).map(([name, value]) => `${name}${value}\0`);
  const error = Buffer.from(`E....${body.join('')}\0`);
  error.writeInt32BE(error.length - 1, 1);
  return error;
}
