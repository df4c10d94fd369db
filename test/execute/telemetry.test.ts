import { context, metrics, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import {
  TracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace";
import { openTelemetry } from "actionrail/otel";
import { expect, test } from "vitest";
import { closingRail } from "../support/executing.js";

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

test("spans and counters carry the report, and nothing else", async () => {
  const pay = {
    args: { amount: { policy: "amount <= 200" } },
    write: { preview: "Pay {amount} to {to}", report_args: ["amount"] },
  };
  const rail = await closingRail({ tools: { pay } }, { telemetry: openTelemetry() });
  const [exporter, reader] = [new InMemorySpanExporter(), new Reader()];
  context.setGlobalContextManager(new AsyncLocalStorageContextManager());
  trace.setGlobalTracerProvider(
    new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] }),
  );
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));

  const failing = () => Promise.reject(new Error("MARKER"));
  await rail
    .execute("pay", { amount: 5, to: "MARKER" }, { user: "MARKER" }, failing)
    .catch(() => {});
  rail.decide("pay", { amount: 500, to: "MARKER" });

  const spans = exporter.getFinishedSpans();
  const [decided, executed, held] = spans;
  expect(spans.map(({ name }) => name)).toEqual([
    "actionrail.decision",
    "actionrail.execute",
    "actionrail.decision",
  ]);
  expect([decided.parentSpanContext.spanId, executed.status]).toEqual([
    executed.spanContext().spanId,
    { code: SpanStatusCode.ERROR },
  ]);
  expect(held.attributes).toEqual({
    "gen_ai.tool.name": "pay",
    "actionrail.mode": "enforce",
    "actionrail.outcome": "hold",
    "actionrail.covered": true,
    "actionrail.runs": false,
    "actionrail.preview": "Pay 500 to [redacted]",
    "actionrail.reasons": ["policy_failed"],
    "actionrail.rules": ["pay/amount/policy"],
  });
  const counters = (await reader.collect()).resourceMetrics.scopeMetrics[0].metrics;
  const points = counters.flatMap(({ dataPoints }) => dataPoints);
  expect(
    points.map(({ attributes, value }) => [
      attributes["actionrail.outcome"] ?? attributes["actionrail.reason"],
      value,
    ]),
  ).toEqual([
    ["allow", 1],
    ["hold", 1],
    ["policy_failed", 1],
  ]);
  expect(
    JSON.stringify([points, spans.map(({ attributes, events }) => [attributes, events])]),
  ).not.toContain("MARKER");
});
