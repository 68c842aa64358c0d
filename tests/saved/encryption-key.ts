/** The saved databases are encrypted with it, from 0.2.0 on. */
export const ENCRYPTION_KEY: string = Buffer.alloc(32, 'saved').toString('base64');
