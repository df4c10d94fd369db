// What was edited, in the rule file's own words.
import { pathText } from "../../../grammar/path.js";
import { lte } from "../../../runtime/values/number.js";
import type { LimitIr, LockIr, RuleIr, RuleSetIr } from "../../check/ir.js";
import { requestsOf } from "../../check/lookup.js";
import type { Type } from "../../check/types.js";
import type { Change } from "./report.js";
import { ownRules, RANKS, type Version } from "./version.js";

export function changesBetween(before: Version, after: Version): Change[] {
  return [
    ...toolChanges(before, after),
    ...argumentChanges(before, after),
    ...ruleChanges(before, after),
    ...limitChanges(before, after),
    ...lockChanges(before, after),
    ...exportChanges(before, after),
  ];
}

function toolChanges(before: Version, after: Version): Change[] {
  if (before.floor === after.floor) return [];
  const text = `Unless a rule fails, the outcome is now ${after.floor}, not ${before.floor}.`;
  const losesRules = before.rules.length > 0 && !after.tool && after.ir.unruled !== "block";
  if (!losesRules || after.floor !== "block") return [{ kind: "tool", text }];
  const warning = `It is no longer defined. An agent that still has it passes its calls as \`unruled: ${after.ir.unruled}\`.`;
  return [{ kind: "tool", text: warning, effect: "unknown" }];
}

/** A call could always carry such an argument, so no outcome changes. But the tool now acts on it. */
function argumentChanges(before: Version, after: Version): Change[] {
  if (!before.tool || !after.tool || !before.ir.hasDefinitions || !after.ir.hasDefinitions)
    return [];
  const wasExported = new Set(before.tool.reportArgs.map(pathText));
  const exported = after.tool.reportArgs.map(pathText).filter((path) => wasExported.has(path));
  return newFields(before.tool.args, after.tool.args, "").map((path) =>
    exported.some((outer) => path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`))
      ? exportOf(path)
      : { kind: "tool", text: `Now takes ${path}. \`actionrail coverage\` shows what reads it.` },
  );
}

function newFields(old: Type, now: Type, path: string): string[] {
  if (old.element && now.element) return newFields(old.element, now.element, `${path}[]`);
  // Where no schema speaks, the fields are only those that the rules read.
  if (old.inferred || now.inferred) return [];
  return [...(now.fields ?? [])].flatMap(([name, type]) => {
    const [known, inner] = [old.fields?.get(name), path ? `${path}.${name}` : name];
    return known ? newFields(known, type, inner) : [inner];
  });
}

function ruleChanges(before: Version, after: Version): Change[] {
  const lookupsOf = ({ fingerprints }: Version, rule: RuleIr): string =>
    JSON.stringify(requestsOf(rule).map((request) => fingerprints.ofLookup(request)));
  const added = new Map(ownRules(after, before).map((rule) => [rule.id, rule]));
  const texts = ownRules(before, after).map((old) => {
    const now = added.get(old.id);
    added.delete(old.id);
    if (!now) return `Removed ${old.id}: ${quote(old)}`;
    if (quote(old) !== quote(now)) return `Changed ${old.id}: ${quote(old)} → ${quote(now)}`;
    if (old.onFail !== now.onFail)
      return `Changed ${old.id}: on_fail: ${old.onFail} → ${now.onFail}`;
    return lookupsOf(before, old) === lookupsOf(after, now)
      ? `Changed ${old.id}: in a \`let\`, a placeholder, \`optional\` or a type`
      : `Changed ${old.id}: in a lookup, or the settings of its Source`;
  });
  for (const rule of added.values()) texts.push(`Added ${rule.id}: ${quote(rule)}`);
  return texts.map((text) => ({ kind: "rule", text }));
}

function quote({ body }: RuleIr): string {
  const when = body.kind === "check" && body.when ? [`when: ${body.when.quote.join(" ")}`] : [];
  return [...when, ...body.condition.quote].map((line) => line.trim()).join(" ");
}

function limitChanges(before: Version, after: Version): Change[] {
  const totalsOf = ({ tool, fingerprints }: Version): [string, LimitIr][] =>
    (tool?.limits ?? []).map((limit) => [
      [
        limit.counter,
        ...[limit.amount, ...limit.per].map((one) => fingerprints.ofExpr(one)),
      ].join(),
      limit,
    ]);
  const [old, now] = [totalsOf(before), totalsOf(after)];
  /** The limits that let less through than any of `others`, each with the one on the same total. */
  const unmatched = (limits: typeof old, others: typeof old): [LimitIr, LimitIr | undefined][] =>
    limits.flatMap(([total, limit]) => {
      const rivals = others.filter(([other]) => other === total).map(([, rival]) => rival);
      return rivals.some((rival) => implies(rival, limit)) ? [] : [[limit, rivals[0]]];
    });
  const [lost, gained] = [unmatched(old, now), unmatched(now, old)];
  const isReplaced = gained.some(([, rival]) => !rival);
  return [
    ...lost.map(([limit, rival]): Change => ({
      kind: "limit",
      text: rival
        ? `Loosened ${limit.id}: ${limit.quote} → ${rival.quote}`
        : `Removed ${limit.id}: ${limit.quote}`,
      // A limit on another total may or may not do the old one's job.
      effect: !rival && isReplaced ? "unknown" : "looser",
    })),
    ...gained.map(([limit, rival]): Change => ({
      kind: "limit",
      text: rival
        ? `Tightened ${limit.id}: ${rival.quote} → ${limit.quote}`
        : `Added ${limit.id}: ${limit.quote}`,
      effect: "stricter",
    })),
  ];
}

function implies(limit: LimitIr, other: LimitIr): boolean {
  const isAsHard = limit.onFail === "block" || other.onFail === "hold";
  return isAsHard && limit.windowMs >= other.windowMs && lte(limit.max, other.max);
}

function lockChanges(before: Version, after: Version): Change[] {
  const namesOf = ({ choices: [first = []], shared }: LockIr): string[] =>
    shared
      ? [`the lookup ${JSON.stringify(shared)}`]
      : first.map(({ root, steps }) => `${root}.${pathText(steps)}`);
  // A call that cannot run needs no lock.
  if (after.floor === "block") return [];
  const kept = new Set(after.tool?.locks.flatMap(namesOf));
  return [...new Set(before.tool?.locks.flatMap(namesOf))]
    .filter((name) => !kept.has(name))
    .map((name) => ({
      kind: "lock",
      text: `No longer locks ${name}, so parallel calls on one record can both pass.`,
      effect: "unknown",
    }));
}

function exportChanges(before: Version, after: Version): Change[] {
  const old = new Set(before.tool?.reportArgs.map(pathText));
  return (after.tool?.reportArgs.map(pathText) ?? [])
    .filter((path) => !old.has(path))
    .map(exportOf);
}

function exportOf(path: string): Change {
  return { kind: "export", text: `Now exports ${path} to Activity, logs and reviewers.` };
}

/** A name that neither file has is blocked if there are definitions, unless an adapter discovers it. */
export function otherToolChanges(before: RuleSetIr, after: RuleSetIr): Change[] {
  const change = (text: string, isLooser: boolean): Change => ({
    kind: "tool",
    text,
    effect: isLooser ? "looser" : "stricter",
  });
  const changes: Change[] = [];
  if (before.unruled !== after.unruled) {
    const text = `unruled: ${before.unruled} → ${after.unruled}`;
    changes.push(change(text, RANKS[after.unruled] < RANKS[before.unruled]));
  }
  const undefinedIn = after.hasDefinitions ? before : after;
  if (before.hasDefinitions !== after.hasDefinitions && undefinedIn.unruled !== "block") {
    const text = `A name outside the definitions is ${after.hasDefinitions ? "now" : "no longer"} blocked.`;
    changes.push(change(text, before.hasDefinitions));
  }
  return [...changes, ...bindingChanges(before, after)];
}

/** An approval is bound to the declared context keys, or without a declaration to all. */
function bindingChanges(before: RuleSetIr, after: RuleSetIr): Change[] {
  const unbound = before.declaresContext
    ? [...before.context.keys()].filter((key) => !after.context.has(key)).map((key) => `ctx.${key}`)
    : ["the keys that `context` leaves out"];
  if (!after.declaresContext || unbound.length === 0) return [];
  const text = `An approval is no longer bound to ${unbound.join(", ")}, so more calls can spend it.`;
  return [{ kind: "tool", text, effect: "unknown" }];
}
