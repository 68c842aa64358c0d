export { CallError } from '../host/call-error.ts';
export { type ClientOptions, createClient } from './http.ts';
export type { CallOptions, CallResult, Client } from './typed.ts';
