import { join } from 'node:path';
import type { Config } from 'perdure';
import examples from '../perdure.config.ts';
import { fileStore } from './store.ts';

/** The examples, with their instances in files. */
const config: Config = { ...examples, store: ({ home, server }) => fileStore(join(home, 'instances'), server) };

export default config;
