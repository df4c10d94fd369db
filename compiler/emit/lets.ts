import type { LetLookup, LetValue } from "../check/ir.js";
import { comment, ts, type Code } from "./code.js";
import { arrowBody, emit, emitAll } from "./expression.js";
import { emitLookup } from "./lookup.js";
import { camel } from "./names.js";
import type { ToolWriter } from "./tool-writer.js";

/** The name of a `let`, whose definition is written when a rule first reads it. */
export function emitLet(tool: ToolWriter, binding: LetLookup | LetValue): Code {
  let name = tool.lets.get(binding);
  if (name === undefined) {
    name = tool.locals.claimForInner(camel(binding.name));
    tool.lets.set(binding, name);
    const definition = define(tool, binding, name);
    tool.letStatements.push(definition);
  }
  return name;
}

function define(tool: ToolWriter, binding: LetLookup | LetValue, name: Code): Code {
  const block = tool.block(binding.name);
  if (binding.kind === "lookup") {
    const values = emitAll(block.maybe(), binding.request.values);
    return ts`const ${name} = call.letLookup(${emitLookup(block, binding.request)}, () => [${values}]);`;
  }
  const value = emit(block, binding.value.expr);
  return ts`${quoteRule(`let ${binding.name} =`, binding.value.quote)}\nconst ${name} = rt.lazy(() => ${arrowBody(block, value)});`;
}

/** The rule's own words: on the heading's line if they are one line, and below it otherwise. */
export function quoteRule(heading: string, quote: readonly string[]): Code {
  return comment(
    quote.length === 1
      ? [`${heading} ${quote.join()}`]
      : [heading, ...quote.map((line) => `  ${line}`)],
  );
}
