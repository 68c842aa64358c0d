/** Headers for the calls of a test that stops its host politely. That host would wait 1.5 s for an idle connection to be used again. */
export const NO_KEEP_ALIVE = { connection: 'close' };
