import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TestKit } from 'perdure/testing';
import { approval } from './approval.ts';

test('a request that nobody answers expires after three days', async () => {
  const kit = new TestKit({ services: [approval] });
  const { instanceId } = await kit.client(approval).Ask({ subject: 'A new laptop' });
  await kit.advance('3 days');
  assert.equal((await kit.instance(instanceId))?.variables.status, 'expired');
});
