#!/usr/bin/env node
import { keepHeapSmall } from './heap.ts';

if (process.argv[2] === 'host') keepHeapSmall();

// Whoever reads our output, such as `head`, may have seen enough.
process.stdout.on('error', () => {});

try {
  const { createProgram } = await import('./program.ts');
  const program = await createProgram(process.argv[2]);
  await program.parseAsync();
} catch (error) {
  // What stops a command is told in words that say what to do. PERDURE_DEBUG adds where it happened.
  console.error(process.env.PERDURE_DEBUG ? error : (error as Error).message);
  process.exitCode = 1;
}

// A config may have left timers or connections open. What was printed must still get out.
process.stdout.write('', () => process.exit());
