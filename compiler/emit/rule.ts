import type { CheckIr, Condition, LimitIr, Reach, RuleIr } from "../check/ir.js";
import type { Block } from "./block.js";
import { comment, formatterNote, identifier, literal, object, ts, type Code } from "./code.js";
import { emit, emitAll, emitNegated } from "./expression.js";
import { emitLet, quoteRule } from "./lets.js";
import { emitLookup } from "./lookup.js";
import { camel } from "./names.js";
import type { ToolWriter } from "./tool-writer.js";

/** With more, each gets a function: tsc gives up on following the branches of a very long one. */
const MAX_INLINE_RULES = 100;

/** The entry of a rule or a limit in its tool's table: all but the predicate. */
export function emitEntry(rule: RuleIr | LimitIr): Code {
  const { id, argument, onFail, message } = rule;
  const body = "body" in rule ? rule.body : undefined;
  const settings = object([
    ["argument", argument === undefined ? undefined : literal(argument)],
    ["onFail", literal(onFail)],
    ["message", message === undefined ? undefined : literal(message.trim())],
    [
      "readsRows",
      body?.kind === "policy" && body.condition.loads.length > 0 ? ts`true` : undefined,
    ],
  ]);
  return ts`rt.${identifier(body?.kind ?? "limit")}(${literal(id)}, ${settings})`;
}

/** Whatever the block throws is a fault of this entry. */
export function catchingFaults(block: Block, entry: Code): Code {
  return ts`try {\n${block.code}\n} catch (fault) {\ncall.fault(${entry}, fault);\n}`;
}

/** The statements that apply a rule. `entry` names its table entry. */
export function emitRule(tool: ToolWriter, rule: RuleIr, entry: Code): Code {
  const block = tool.block(rule.argument ?? "", rule.label);
  const waits = rule.body.kind === "check" || rule.body.condition.loads.length > 0;
  emitReach(block, rule.reach, (inner) => {
    if (waits)
      inner.add(ts`call.ground(${entry}, async () => {\n${emitGrounded(inner.inner(), rule)}\n});`);
    else inner.add(ts`if (${emitNegated(inner, rule.body.condition.expr)}) call.fail(${entry});`);
  });
  const guarded = waits && rule.reach.length === 0 ? block.code : catchingFaults(block, entry);
  const statement = ts`${formatterNote(guarded)}${guarded}`;
  if (tool.ir.rules.length <= MAX_INLINE_RULES) return ts`${heading(rule)}\n${statement}`;
  const name = tool.locals.claimForInner(camel("apply", rule.argument ?? "", rule.label));
  return ts`${heading(rule)}\nfunction ${name}(): void {\n${statement}\n}\n${name}();`;
}

function heading({ argument, onFail, body }: RuleIr): Code {
  const verb = onFail === "hold" ? "Hold" : "Block";
  const { quote } = body.condition;
  if (body.kind === "policy") {
    const unnamed = argument !== undefined && !quote.some((line) => line.includes(argument));
    return quoteRule(unnamed ? `${verb} on ${argument} unless` : `${verb} unless`, quote);
  }
  const named = body.name === undefined ? "" : ` (${body.name})`;
  const when = body.when?.quote.map((line, i) => (i === 0 ? `when: ${line}` : `  ${line}`)) ?? [];
  const parts = [...when, ...quote].map((line) => `  ${line}`);
  return comment([
    `${verb} unless ${body.request.lookup.source} confirms ${argument}${named}`,
    ...parts,
  ]);
}

function emitReach(
  block: Block,
  [step, ...rest]: readonly Reach[],
  emitBody: (block: Block) => void,
): void {
  if (step === undefined) return emitBody(block);
  const subject = emit(block, step.kind === "if" ? step.given : step.list);
  const inner = block.inner();
  if (step.kind === "each")
    for (const variable of [step.element, step.index]) inner.declare(variable, variable.name);
  emitReach(inner, rest, emitBody);
  if (step.kind === "if") return block.add(ts`if (${subject}) {\n${inner.code}\n}`);
  const element = inner.parameter(step.element);
  const loop = inner.isUsed(step.index)
    ? ts`const [${inner.use(step.index)}, ${element}] of ${subject}.entries()`
    : ts`const ${element} of ${subject}`;
  block.add(ts`for (${loop}) {\n${inner.code}\n}`);
}

function emitGrounded(block: Block, { body }: RuleIr): Code {
  if (body.kind === "check") emitAsking(block, body);
  else awaitLoads(block, body.condition);
  block.add(ts`return ${emit(block, body.condition.expr)};`);
  return block.code;
}

function emitAsking(
  block: Block,
  { when, request, use, operands, rows, condition }: CheckIr,
): void {
  if (when) {
    awaitLoads(block, when);
    block.add(ts`if (${emitNegated(block, when.expr)}) return true;`);
  }
  const values = emitAll(block, request.values);
  for (const operand of operands) {
    if (operand.op === "conditional") {
      block.add(ts`if (${emit(block, operand.condition)}) ${emit(block.maybe(), operand.ifTrue)};`);
      continue;
    }
    const code = emit(block, operand);
    if (operand.op === "read") block.constant("operand", code);
    else block.add(ts`${code};`);
  }
  const asking = ts`call.rows(${emitLookup(block, request)}, [${values}], ${literal(use)})`;
  const loads = emitLoads(block, condition);
  block.declare(rows, "rows");
  block.add(
    loads.length === 0
      ? ts`const ${block.use(rows)} = await ${asking};`
      : ts`const [${block.use(rows)}] = await Promise.all([${[asking, ...loads]}]);`,
  );
}

function emitLoads(block: Block, { loads }: Condition): Code[] {
  return loads.map((binding) => ts`${emitLet(block.rule.tool, binding)}.load()`);
}

function awaitLoads(block: Block, condition: Condition): void {
  const loads = emitLoads(block, condition);
  if (loads.length > 0)
    block.add(loads.length === 1 ? ts`await ${loads};` : ts`await Promise.all([${loads}]);`);
}
