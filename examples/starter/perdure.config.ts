import { defineConfig } from 'perdure';
import { approval } from './approval.ts';

export default defineConfig({
  // Anyone who can reach the host may call an open application. Without `open`, callers need a key.
  sites: { main: { requests: { open: true, services: [approval] } } },
});
