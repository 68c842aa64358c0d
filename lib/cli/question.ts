import { createInterface } from 'node:readline';

/** A question of yes or no. Where there is no terminal to ask, or it is left or withdrawn, the answer is no. */
export async function ask(question: string, withdrawn?: AbortSignal): Promise<boolean> {
  if (!process.stdin.isTTY || withdrawn?.aborted) return false;
  const prompt = createInterface({
    input: process.stdin,
    output: process.stderr,
    prompt: `${question} [y/N] `,
    signal: withdrawn,
  });
  // The prompt takes Ctrl-C for itself, but it is meant for the whole command.
  prompt.on('SIGINT', () => {
    prompt.close();
    process.kill(process.pid, 'SIGINT');
  });
  prompt.prompt();

  const { value: answer = '', done: isUnanswered } = await prompt[Symbol.asyncIterator]().next();
  prompt.close();
  if (isUnanswered) process.stderr.write('\n');
  return /^y(es)?$/i.test(answer.trim());
}
