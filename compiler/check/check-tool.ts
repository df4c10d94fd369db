import { Diagnostics } from "../diagnostics/diagnostics.js";
import type { Definition } from "../read/definitions.js";
import type { RulesSpec, ToolSpec } from "../read/spec.js";
import { checkCondition } from "./expression.js";
import { checkGround } from "./ground.js";
import type { RuleIr, ToolIr } from "./ir.js";
import { Lets } from "./lets.js";
import { checkLimits } from "./limits.js";
import { checkLocks } from "./locks.js";
import { requestsOf } from "./lookup.js";
import { acceptNotFound } from "./needed-rows.js";
import { checkPreview, checkReportArgs, previewNames, withoutArgs } from "./preview.js";
import { schemaType } from "./schema-type.js";
import { Scope } from "./scope.js";
import { checkSubject, keyPath, optionalKeysOf } from "./subject.js";
import type { Inference, Inputs, ToolScope } from "./tool-scope.js";
import { inferredType } from "./types.js";
import { versionOf } from "./version.js";

/** A type travels one comparison further in each pass. What is still open then is checked at run time. */
const MAX_PASSES = 12;

/** Checks the rules until no use tells anything new about a type. Only the last pass is reported. */
export function checkTool(
  file: RulesSpec,
  spec: ToolSpec,
  definition: Definition | undefined,
  diagnostics: Diagnostics,
): ToolIr {
  const inputs = inputsOf(spec, definition);
  let stage: Inference["stage"] = "firm";
  for (let pass = 1; ; pass++) {
    const tool: ToolScope = {
      ...inputs,
      file,
      spec,
      diagnostics: new Diagnostics(diagnostics.file),
      inference: {
        stage: pass === MAX_PASSES ? "done" : stage,
        changed: false,
        guessWanted: false,
      },
      lets: new Lets(spec.lets),
      lookups: new Map(),
      named: new Set(),
      bareArguments: [],
      depth: { current: 0, deepest: 0 },
    };
    const ir = checkOnce(tool);
    if (tool.inference.changed) continue;
    if (tool.inference.guessWanted) {
      stage = "guessing";
      continue;
    }
    for (const diagnostic of tool.diagnostics.list()) diagnostics.add(diagnostic);
    return ir;
  }
}

function inputsOf(spec: ToolSpec, definition: Definition | undefined): Inputs {
  const schema = schemaType(definition?.schema);
  const defined =
    schema.kind === "object" && !schema.inferred && !(schema.rest && !schema.fields?.size);
  if (defined) return { args: schema, defined, previewOnly: new Set(), context: new Map() };
  const roots = (paths: string[]): string[] =>
    paths.flatMap((text) => keyPath(undefined, text)?.[0].name ?? []);
  const keys = new Set(roots(spec.subjects.flatMap(({ key }) => key?.value ?? [])));
  const shown = roots(
    previewNames(spec.preview)
      .filter((name) => !name.startsWith("ctx."))
      .map(withoutArgs),
  );
  return {
    args: {
      kind: "object",
      fields: new Map([...keys, ...shown].map((name) => [name, inferredType()])),
    },
    defined,
    previewOnly: new Set(shown.filter((name) => !keys.has(name))),
    context: new Map(),
  };
}

function checkOnce(tool: ToolScope): ToolIr {
  const { spec } = tool;
  // Every key first, so that a declared type is known before any use can guess at it.
  const optionalKeys = optionalKeysOf(tool);
  const subjects = spec.subjects.map((subject) => ({
    ...subject,
    ...checkSubject(tool, subject, optionalKeys),
  }));
  tool.lets.checkAll(tool);

  const uses = new Map<string, number>();
  const rules = subjects.flatMap(({ key, rules: specs, reach, names }) =>
    specs.map((rule): RuleIr => {
      const prefix = [spec.name.value, ...(key ? [key.value] : [])].join("/");
      const name = rule.kind === "policy" ? "policy" : (rule.name ?? "check");
      const label = freeLabel(uses, prefix, name);
      const body =
        rule.kind === "policy"
          ? { kind: rule.kind, condition: checkCondition(new Scope(tool, rule.expr, names)) }
          : checkGround(tool, names, rule);
      return {
        id: `${prefix}/${label}`,
        label,
        argument: key?.value,
        onFail: rule.onFail,
        message: rule.message,
        reach,
        body,
      };
    }),
  );
  acceptNotFound(rules);
  return {
    name: spec.name.value,
    kind: spec.kind,
    args: tool.args,
    context: tool.context,
    version: versionOf(spec),
    rules,
    limits: checkLimits(tool),
    locks: checkLocks(tool, rules),
    sources: [...new Set(rules.flatMap(requestsOf).map(({ lookup }) => lookup.source))],
    preview: spec.preview && checkPreview(tool, spec.preview),
    reportArgs: checkReportArgs(tool),
    named: [...tool.named].sort(),
    bareArguments: tool.bareArguments,
  };
}

/** `policy`, then `policy-2`: an id moves only when a rule is put before it on the same argument. */
function freeLabel(uses: Map<string, number>, prefix: string, name: string): string {
  const count = (uses.get(`${prefix}/${name}`) ?? 0) + 1;
  uses.set(`${prefix}/${name}`, count);
  return count === 1 ? name : freeLabel(uses, prefix, `${name}-${count}`);
}
