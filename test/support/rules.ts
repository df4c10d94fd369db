import { basename } from "node:path";
import { ActionRuntime } from "actionrail";
import { renderText, toPlain } from "../../compiler/diagnostics/render.js";
import { weakRuleEntries } from "../../compiler/diagnostics/weak-rule-entries.js";
import { loadPostgresParser } from "../../compiler/check/postgres.js";
import { checkPhase, generateModule, readPhase } from "../../compiler/index.js";
import { loadRuleSet } from "../../compiler/load-module.js";

const postgres = await loadPostgresParser();

/** `rules` is YAML text, or data, which is written as JSON. `files` are its neighbours, by name. */
export function check(rules, files = {}) {
  const all = { ...files, "rules.yaml": rules };
  const read = readPhase("rules.yaml", (path) => {
    const content = all[basename(path)];
    if (content === undefined) throw new Error("no such file or directory");
    return typeof content === "string" ? content : JSON.stringify(content, null, 2);
  });
  return checkPhase(read, postgres);
}

/** Without the warnings of weak rules: a test's rules are often weak for short. `check` has them. */
export function diagnosticsOf(rules, files) {
  const { diagnostics } = check(rules, files);
  return diagnostics.filter(({ code }) => !(code in weakRuleEntries)).map(toPlain);
}

export function codesOf(rules, files) {
  return diagnosticsOf(rules, files).map(({ code }) => code);
}

function irOf(rules, files) {
  const { ir, diagnostics } = check(rules, files);
  if (!ir) throw new Error(diagnostics.map((one) => renderText(one)).join("\n\n"));
  return ir;
}

export function moduleOf(rules, files) {
  return generateModule(irOf(rules, files), "rules.yaml");
}

export function ruleSetOf(rules, files) {
  return loadRuleSet(irOf(rules, files));
}

export async function railOf(rules, { files, ...options } = {}) {
  return new ActionRuntime(await ruleSetOf(rules, files), options);
}

/** `allow`, or the outcome with its reason codes: `block: policy_failed, grounding_failed`. */
export function verdict({ outcome, reasons }) {
  return reasons.length === 0
    ? outcome
    : `${outcome}: ${reasons.map(({ code }) => code).join(", ")}`;
}

/** Compiles one tool's rules, and gives a function from a call to its verdict. */
export async function guardOf(tool, options) {
  const rail = await railOf({ tools: { t: tool } }, options);
  return async (args, ctx = {}) => verdict(await rail.decide("t", args, ctx));
}

/** The same for one check on the argument `id`, against the Source `db`. */
export function checkOf(check, db, { args, ...options } = {}) {
  const ground = { checks: [{ source: "db", ...check }] };
  return guardOf({ args: { id: { ground }, ...args } }, { sources: { db }, ...options });
}
