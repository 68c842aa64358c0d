import { defineConfig } from 'prisma/config';

// Generating, validating and formatting never run the native schema engine, but the CLI downloads
// it unless this names an existing file.
process.env.PRISMA_SCHEMA_ENGINE_BINARY ??= process.execPath;

export default defineConfig({ schema: 'persistence/schema.prisma' });
