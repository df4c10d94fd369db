import type { LetLookup, LetValue } from "../check/ir.js";
import { comment, formatterNote, ts, type Code } from "./code.js";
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
    const lookup = ts`call.letLookup(${emitLookup(block, binding.request)}, () => [${values}])`;
    return ts`${formatterNote(lookup)}const ${name} = ${lookup};`;
  }
  const value = emit(block, binding.value.expr);
  const lazy = ts`rt.lazy(() => ${arrowBody(block, value)})`;
  const heading = quoteRule(`let ${binding.name} =`, binding.value.quote);
  return ts`${heading}\n${formatterNote(lazy)}const ${name} = ${lazy};`;
}

/** The rule's own words: on the heading's line if they are one line, and below it otherwise. */
export function quoteRule(heading: string, quote: readonly string[]): Code {
  return comment(
    quote.length === 1
      ? [`${heading} ${quote.join()}`]
      : [heading, ...quote.map((line) => `  ${line}`)],
  );
}
