// The function that tells `execute` what a call locks and what it adds to limits.
import { pathText } from "../../grammar/path.js";
import type { InputPath, LimitIr, LockIr } from "../check/ir.js";
import { numberLiteral } from "../check/nodes.js";
import {
  comment,
  formatterNote,
  joined,
  lines,
  literal,
  member,
  object,
  ts,
  type Code,
} from "./code.js";
import { emit, emitAll, isInherited } from "./expression.js";
import { catchingFaults } from "./rule.js";
import type { ToolWriter } from "./tool-writer.js";

export function emitPick(root: Code, steps: InputPath["steps"]): Code {
  const [{ name }] = steps;
  if (steps.length === 1 && !isInherited(name)) return member(root, name);
  return ts`rt.pick(${root}, ${steps.map((step) => literal(step.kind === "field" ? step.name : "[]"))})`;
}

/** `entries` name the limits' entries in the tool's table. */
export function emitClaims(tool: ToolWriter, entries: readonly Code[]): Code {
  const limits = tool.ir.limits.map((limit, i) => emitLimit(tool, limit, entries[i] as Code));
  const locks = tool.ir.locks.map((lock) => emitLock(tool, lock));
  const locking =
    locks.length > 0
      ? [
          lines([
            comment(["Calls that share one of these values run one after another."]),
            ...locks,
          ]),
        ]
      : [];
  const lets = tool.letStatements.length > 0 ? [lines(tool.letStatements)] : [];
  return joined([...lets, ...locking, ...limits], ts`\n\n`);
}

function emitLock(tool: ToolWriter, { choices, required, named, shared }: LockIr): Code {
  if (shared !== undefined) return ts`call.lock([${literal(shared)}]);`;
  const value = ({ root, steps }: InputPath): Code => {
    const picked = emitPick(tool.input(root), steps);
    const blame = literal(`${root}.${pathText(steps)}`);
    const given = required ? ts`rt.known(${picked}, ${blame})` : picked;
    return named ? ts`call.keys(${given}, ${blame})` : given;
  };
  return ts`call.lock(${choices.map((paths) => ts`[${paths.map(value)}]`)});`;
}

function emitLimit(tool: ToolWriter, limit: LimitIr, entry: Code): Code {
  const block = tool.block(limit.label);
  const [amount, per] = [emit(block, limit.amount), emitAll(block, limit.per)];
  const settings = object([
    ["counter", literal(limit.counter)],
    ["windowMs", literal(limit.windowMs)],
    ["max", emit(block, numberLiteral(limit.max))],
  ]);
  block.add(ts`call.charge(${entry}, ${settings}, ${amount}, [${per}]);`);
  const statement = catchingFaults(block, entry);
  return ts`${comment([`Limit: ${limit.quote}`])}\n${formatterNote(statement)}${statement}`;
}
