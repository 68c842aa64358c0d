import type { Fetch } from '../../wire/post.ts';

/**
 * Node's own `fetch` gives up on an answer after 300 s, whatever its signal says. This one leaves that to the step's
 * timeout. It goes through the process's global dispatcher, and so through any proxy that is set there.
 */
export const fetchWithoutTimeout: Fetch = async (url, init) => {
  const { fetch, getGlobalDispatcher } = await import('undici');
  const dispatcher = getGlobalDispatcher().compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
  return (await fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
};
