// A bare placeholder that may be meant as context, but is an argument that nothing tests.
import { requestsOf } from "../../check/lookup.js";
import { argumentPath } from "../../check/paths.js";
import type { Review } from "./review.js";

export function warnOfUnruledPlaceholders({ tool, file, nodes, warn }: Review): void {
  if (!tool.bareArguments?.length) return;
  const tested = new Set([
    ...tool.rules.map(
      ({ argument }) => argument && argumentPath(tool.args.fields, argument)?.[0].name,
    ),
    ...nodes.flatMap((node) => (node.op === "input" && node.root === "args" ? node.name : [])),
  ]);
  // Tools may share a `let` that only some of them read.
  const sent = new Set(
    tool.rules
      .flatMap(requestsOf)
      .flatMap(
        ({ spec }) =>
          spec.query ?? spec.path ?? file.sources.get(spec.source.value)?.arguments ?? [],
      ),
  );
  for (const { name, span } of tool.bareArguments) {
    if (!tested.has(name) && sent.has(span.text)) warn("unruled_placeholder", span, name);
  }
}
