import type { Diagnostics } from "../diagnostics/diagnostics.js";
import { ruleFile } from "./file-format.js";
import { readCheck, readLookup } from "./read-check.js";
import { readLimit } from "./read-limit.js";
import { readSource } from "./read-sources.js";
import { readExpression, type Reader } from "./reader.js";
import { TYPE_NAMES } from "./rules-schema.js";
import type { CheckSpec, LetSpec, PolicySpec, RulesSpec, SubjectSpec, ToolSpec } from "./spec.js";
import {
  choiceAt,
  flagAt,
  itemsOf,
  pairsOf,
  textAt,
  valueAt,
  type Pair,
  type Tree,
} from "./tree.js";
import { validate } from "./validate.js";
import { MAX_FILE_BYTES, readYaml } from "./yaml.js";

const MAX_RULES = 100_000;

/** Reads as much as it can, so that one run reports the problems of every phase. */
export function readRules(diagnostics: Diagnostics): RulesSpec | undefined {
  const root = readYaml(diagnostics, ruleFile);
  if (root === undefined) return undefined;
  const namedChecks = valueAt(root, "checks");
  const reader = { diagnostics, flawed: validate(root, ruleFile, diagnostics), namedChecks };
  const context = valueAt(root, "context");
  const sources = pairsOf(valueAt(root, "sources")).flatMap(
    (pair) => readSource(reader, pair) ?? [],
  );
  const tools = pairsOf(valueAt(root, "tools")).map((pair) => readTool(reader, pair));
  const limit = limitReached(tools);
  if (limit) {
    diagnostics.report("file_too_large", null, limit);
    return undefined;
  }
  return {
    definitions: textAt(root, "definitions"),
    context:
      context?.kind === "map"
        ? new Map([...context.pairs.keys()].map((key) => [key, choiceAt(context, key, TYPE_NAMES)]))
        : undefined,
    unruled: choiceAt(root, "unruled", ["hold", "block"]) ?? "allow",
    sources: new Map(sources.map((source) => [source.name.value, source])),
    namedChecks: pairsOf(namedChecks).flatMap(({ key, value }) => {
      const check = readCheck(reader, value);
      return check ? { ...check, key } : [];
    }),
    tools,
  };
}

/** Aliases and `use` let a small file stand for more rules than anyone could mean. */
function limitReached(tools: readonly ToolSpec[]): string | undefined {
  const rules = tools.flatMap(({ subjects }) => subjects.flatMap((subject) => subject.rules));
  if (rules.length > MAX_RULES) return "100,000 rules";
  const bytes = rules.reduce((sum, rule) => sum + (rule.kind === "check" ? rule.size : 0), 0);
  return bytes > MAX_FILE_BYTES ? "10 MB, with its named checks written out" : undefined;
}

function readTool(reader: Reader, { key: name, value: tool }: Pair): ToolSpec {
  const write = valueAt(tool, "write");
  return {
    name,
    kind: choiceAt(tool, "kind", ["read"]) ?? "consequential",
    declaresKind: valueAt(tool, "kind") !== undefined,
    lets: pairsOf(valueAt(tool, "let")).map((pair) => readLet(reader, pair)),
    subjects: pairsOf(tool).flatMap(({ key, value }): SubjectSpec[] => {
      if (key.value === "args") return pairsOf(value).map((pair) => readArgument(reader, pair));
      if (key.value !== "policy") return [];
      return [{ key: undefined, type: undefined, optional: false, rules: readPolicies(value) }];
    }),
    limits: itemsOf(valueAt(tool, "limits")).flatMap((limit) => readLimit(reader, limit) ?? []),
    lock:
      valueAt(tool, "lock") &&
      itemsOf(valueAt(tool, "lock")).filter((item) => item.kind === "text"),
    preview: textAt(write, "preview"),
    reportArgs: itemsOf(valueAt(write, "report_args")).filter((item) => item.kind === "text"),
  };
}

function readLet(reader: Reader, { key, value }: Pair): LetSpec {
  return {
    name: key,
    value: value.kind === "map" ? readLookup(reader, value) : readExpression(value),
  };
}

function readArgument(reader: Reader, { key: name, value: argument }: Pair): SubjectSpec {
  const type = choiceAt(argument, "type", TYPE_NAMES);
  return {
    key: name,
    type: type && { name: type, at: valueAt(argument, "type") ?? name },
    optional: flagAt(argument, "optional") ?? false,
    rules: pairsOf(argument).flatMap(({ key, value }): (PolicySpec | CheckSpec)[] => {
      if (key.value === "policy") return readPolicies(value);
      const checks = key.value === "ground" ? valueAt(value, "checks") : undefined;
      if (checks?.kind === "list" && checks.items.length === 0) {
        reader.diagnostics.report("no_checks", checks, name.value);
      }
      return itemsOf(checks).flatMap((check) => readCheck(reader, check) ?? []);
    }),
  };
}

function readPolicies(tree: Tree): PolicySpec[] {
  return (tree.kind === "list" ? tree.items : [tree]).flatMap((policy) => {
    const written = policy.kind === "map" ? valueAt(policy, "expr") : policy;
    const expr = written?.kind === "number" ? undefined : readExpression(written);
    if (expr === undefined) return [];
    const onFail = choiceAt(policy, "on_fail", ["block"]) ?? "hold";
    return { kind: "policy", expr, onFail, message: textAt(policy, "message")?.value };
  });
}
