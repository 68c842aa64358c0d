import type { Duplex } from 'node:stream';
import type pg from 'pg';

/** The part of pg's connection that its types leave out. It is called with the socket, or with TLS on top of that. */
interface Parsing {
  attachListeners(stream: Pick<Duplex, 'on'>): void;
}

/**
 * When the server crashes in the middle of a row, a pooler puts its own error where the rest should be. The driver's
 * parser then throws inside the socket's listener, which would end the process. This ends only the connection.
 */
export function containGarbledAnswers(connection: pg.Connection): void {
  const parsing = connection as pg.Connection & Parsing;
  const attachListeners = parsing.attachListeners.bind(connection);

  parsing.attachListeners = (stream: Duplex) =>
    attachListeners({
      on: (event: string, listener: (chunk: unknown) => void) =>
        stream.on(event, (chunk) => {
          try {
            listener(chunk);
          } catch (cause) {
            stream.destroy(new Error('its answer cannot be read', { cause }));
          }
        }),
    } as Duplex);
}
