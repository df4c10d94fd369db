import { compileFunction } from "node:vm";
import type { RuleSet } from "../runtime/rule-set.js";
import type { RuleSetIr } from "./check/ir.js";
import { emitModule } from "./emit/emit-module.js";
import { helperModules } from "./emit/helpers.js";

type Specifier = (typeof helperModules)[keyof typeof helperModules];

/** This installation's own runtime, so that rules run from any folder. */
const runtime: Record<Specifier, () => Promise<object>> = {
  "actionrail/runtime": () => import("../runtime/contract.js"),
  "actionrail/runtime/address": () => import("../runtime/language/address.js"),
  "actionrail/runtime/calendar": () => import("../runtime/language/calendar.js"),
  "actionrail/runtime/convert": () => import("../runtime/language/convert.js"),
  "actionrail/runtime/decimal": () => import("../runtime/language/decimal.js"),
  "actionrail/runtime/distinct": () => import("../runtime/language/distinct.js"),
  "actionrail/runtime/format": () => import("../runtime/language/format.js"),
  "actionrail/runtime/json": () => import("../runtime/language/json.js"),
  "actionrail/runtime/pattern": () => import("../runtime/language/pattern.js"),
  "actionrail/runtime/text": () => import("../runtime/language/text.js"),
  "actionrail/runtime/time": () => import("../runtime/language/time.js"),
};

/** Runs the same code that `compile` would write, without writing it. */
export async function loadRuleSet(ir: RuleSetIr): Promise<RuleSet> {
  const script = await emitModule(ir, "memory", "script");
  const imported = new Map<string, object>();
  for (const [specifier, load] of Object.entries(runtime)) {
    if (script.includes(`"${specifier}"`))
      imported.set(specifier, { ...(await load()), __esModule: true });
  }
  const exports: { default?: RuleSet } = {};
  const run = compileFunction(script, ["require", "exports"]) as (...scope: unknown[]) => void;
  run((specifier: string) => imported.get(specifier), exports);
  return exports.default as RuleSet;
}
