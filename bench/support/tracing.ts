// Loaded into a host with NODE_OPTIONS="--import …", it has the OpenTelemetry SDK record every span, and export none.
import { BatchSpanProcessor, NodeTracerProvider, type SpanExporter } from '@opentelemetry/sdk-trace-node';

const exporter: SpanExporter = { export: (_spans, done) => done({ code: 0 }), shutdown: async () => {} };

new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] }).register();
