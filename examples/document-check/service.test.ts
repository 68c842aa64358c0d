import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestKit } from 'perdure/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createMailer } from '../mailer.ts';
import { documentCheck } from './service.ts';

async function check(title, text) {
  const pickup = mkdtempSync(join(tmpdir(), 'perdure-mail-'));
  onTestFinished(() => rmSync(pickup, { recursive: true }));
  const kit = new TestKit({ services: [documentCheck], dependencies: { mailer: createMailer(pickup, undefined) } });
  const { reply } = await kit.client(documentCheck).Check({ title, text, to: 'archive@example.com' });
  return { reply, mails: readdirSync(pickup).map((file) => readFileSync(join(pickup, file), 'utf8')) };
}

test('a document that passes is mailed into the pickup folder, with its title kept to one header', async () => {
  const { reply, mails } = await check('Report\r\nBcc: spy@example.com', 'All is well.');
  expect(reply).toEqual({ passed: true, problems: [] });
  expect(mails).toEqual([expect.stringMatching(/^Subject: Report Bcc: spy@example.com/m)]);
});

test('a document that breaks rules gets each problem, and is not mailed', async () => {
  const { reply, mails } = await check(' ', 'Confidential, for {{name}}');
  expect([reply.passed, reply.problems.length, mails]).toEqual([false, 3, []]);
});
