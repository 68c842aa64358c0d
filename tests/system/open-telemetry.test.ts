import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { createDatabase } from '../support/database.ts';
import { newFolder } from '../support/folders.ts';
import { launchHost } from '../support/processes.ts';
import { listen } from '../support/servers.ts';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const CALLER = { traceparent: `00-${TRACE}-00f067aa0ba902b7-01`, tracestate: 'congo=t61rcWkgMzE,rojo=1' };

// The set-up is the manual's own, run from inside the checkout, where its packages are.
const folder = resolve(mkdtempSync('.docs-'));
writeFileSync(
  `${folder}/tracing.mjs`,
  /^```js tracing.mjs\n(.*?)^```/ms.exec(readFileSync('docs/monitoring.md', 'utf8'))[1],
);

/** It is the collector, and the bank that is sent to. */
const [spans, charges] = [[], []];
const server = createServer(async (request, response) => {
  const body = JSON.parse(await text(request));
  if (request.url === '/charge') charges.push(request.headersDistinct);
  else spans.push(...body.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
  response.end('{}');
});
afterAll(() => rmSync(folder, { recursive: true }));

const BANK = `http://127.0.0.1:${await listen(server)}`;
const variables = { PERDURE_DATABASE_URL: await createDatabase(), PERDURE_HOME: newFolder(), BANK };

async function placeOrder(more) {
  const host = await launchHost({ ...variables, ...more }, resolve('tests/fixtures/traced.config.ts'));
  charges.length = 0;
  const { instance } = await host.call('shop/front/Order/Place', { pin: '9417' }, CALLER);
  await expect.poll(() => charges.length).toBe(1);
  return { host, instance };
}

test('a call, its steps, their queries, its sends and its child are one trace, and a send carries it once', async () => {
  const { host, instance } = await placeOrder({
    NODE_OPTIONS: `--import=${folder}/tracing.mjs`,
    OTEL_EXPORTER_OTLP_ENDPOINT: BANK,
    OTEL_BSP_SCHEDULE_DELAY: '50',
  });
  const named = (wanted) => spans.find(({ name }) => name === wanted);
  const pathOf = (span) =>
    span
      ? `${pathOf(spans.find(({ spanId }) => spanId === span.parentSpanId))}/${span.name.replace(/ (test_|127).*/, '')}`
      : '';
  const call = '/POST/call Order.Place';
  await expect
    .poll(() =>
      spans
        .filter(({ traceId, name }) => traceId === TRACE && !/connect/.test(name))
        .map(pathOf)
        .filter((path) => !path.endsWith('step Close'))
        .sort(),
    )
    .toEqual(
      [
        '/POST',
        call,
        ...[
          'step Place/handle',
          'step Look up',
          'step Look up/pg.query:SELECT',
          'step Book',
          'step Book/pg.query:SELECT',
          'step Check',
        ].map((own) => `${call}/${own}`),
        ...[
          'step Charge',
          'step Charge/send',
          'step Tell',
          'step Tell/send Audit.Note',
          'step Tell/send Audit.Note/call Audit.Note',
        ].map((own) => `${call}/${own}`),
        ...['child Packing', 'child Packing/turn Packing', 'child Packing/turn Packing/step Fold'].map(
          (own) => `${call}/${own}`,
        ),
      ].sort(),
    );

  const sent = spans.find(({ name }) => name.startsWith('send 127'));
  expect(charges[0]).toMatchObject({ traceparent: [`00-${TRACE}-${sent.spanId}-01`], tracestate: [CALLER.tracestate] });
  const attributes = Object.fromEntries(
    named('step Check').attributes.map(({ key, value }) => [key, value.stringValue]),
  );
  expect(attributes).toMatchObject({
    'perdure.instance': instance,
    'perdure.service': 'Order',
    'error.type': 'bad-••••••',
  });
  expect(named('step Check').status.code).toBe(2);

  // The host's own statements and timers, which have gone on meanwhile, make no spans.
  await expect.poll(() => named('step Close')).toBeDefined();
  expect(
    spans
      .filter(({ traceId }) => traceId !== TRACE)
      .map(({ name }) => name)
      .filter((name) => !/^(turn Order|step Close)$/.test(name)),
  ).toEqual([]);
  await host.stop();
});

test('with no SDK, a send still passes the trace and its state on', async () => {
  await placeOrder({});
  expect(charges[0]).toMatchObject({ traceparent: [expect.stringContaining(TRACE)], tracestate: [CALLER.tracestate] });
});

test('a host that stops sends the spans that it still holds', async () => {
  const { host, instance } = await placeOrder({
    NODE_OPTIONS: `--import=${folder}/tracing.mjs`,
    OTEL_EXPORTER_OTLP_ENDPOINT: BANK,
    OTEL_BSP_SCHEDULE_DELAY: '600000',
  });
  expect(JSON.stringify(spans)).not.toContain(instance);
  await host.stop();
  expect(JSON.stringify(spans)).toContain(instance);
});
