import { metrics, SpanStatusCode, trace, type Attributes } from "@opentelemetry/api";
import type { Telemetry } from "../runtime-types.js";

/**
 * Spans and counters, through the providers that the application has registered. They carry the
 * report and nothing else.
 *
 * @example
 * const rail = new ActionRuntime(refunds, { sources, telemetry: openTelemetry() });
 */
export function openTelemetry(): Telemetry {
  return {
    trace(tool, work) {
      const attributes = { "gen_ai.tool.name": tool };
      return trace
        .getTracer("actionrail")
        .startActiveSpan("actionrail.execute", { attributes }, async (span) => {
          try {
            return await work();
          } catch (error) {
            // Not the error itself: a tool's message may quote a value.
            span.setStatus({ code: SpanStatusCode.ERROR });
            throw error;
          } finally {
            span.end();
          }
        });
    },

    onDecision({ tool, outcome, covered, preview, reasons }, { mode, runs }) {
      const codes = reasons.map(({ code }) => code);
      // The model makes up unknown names, and each would become a time series.
      const name = codes.includes("unknown_tool") ? "(unknown)" : tool;
      const labels: Attributes = { "gen_ai.tool.name": name, "actionrail.mode": mode };
      // Asked for each time: the API has no stand-in for a meter provider that is registered later.
      const meter = metrics.getMeter("actionrail");
      meter
        .createCounter("actionrail.decisions")
        .add(1, { ...labels, "actionrail.outcome": outcome, "actionrail.covered": covered });
      for (const code of new Set(codes))
        meter.createCounter("actionrail.reasons").add(1, { ...labels, "actionrail.reason": code });

      const attributes = {
        ...labels,
        "actionrail.outcome": outcome,
        "actionrail.covered": covered,
        "actionrail.runs": runs,
        "actionrail.preview": preview,
        "actionrail.reasons": codes,
        "actionrail.rules": reasons.flatMap(({ rule }) => rule ?? []),
      };
      trace.getTracer("actionrail").startSpan("actionrail.decision", { attributes }).end();
    },
  };
}
