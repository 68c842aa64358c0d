import type { IncomingMessage } from 'node:http';

export const LOOPBACK = /^(localhost|(::ffff:)?127(\.\d+){3}|\[?::1\]?)$/;
const PROXY_HEADER = /^(x-forwarded-.*|forwarded|x-real-ip|via)$/;

/**
 * What has come through a proxy is not from this machine, wherever the proxy runs. Most proxies add a header.
 * nginx adds none unless it is told to, but it then speaks HTTP/1.0, which browsers and scrapers do not.
 */
export function isLocalRequest({ socket, headers, httpVersion }: IncomingMessage): boolean {
  const isProxied = httpVersion === '1.0' || Object.keys(headers).some((name) => PROXY_HEADER.test(name));
  return !isProxied && LOOPBACK.test(socket.remoteAddress ?? '');
}
