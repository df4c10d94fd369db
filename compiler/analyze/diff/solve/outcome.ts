// The outcome of a call under one version of a tool's rules.
//
// Where a database matches a key loosely, the rules run on two sets of rows and the worse outcome
// counts. An order between two versions that holds for all rows holds for that too.
import type { CheckIr, PolicyIr, Reach, RuleIr } from "../../../check/ir.js";
import { RANKS, type Version } from "../version.js";
import { Encoder, type Scope, type World } from "./encoder.js";
import { Lists } from "./lists.js";
import type { Problem } from "./problem.js";
import { and, implies, ite, not, or, type Term } from "./smt.js";

interface Result {
  /** It cannot be evaluated. */
  readonly faults: Term;
  /** Its condition is false. */
  readonly fails: Term;
}

export interface EncodedRule extends Result {
  readonly rank: Term;
  readonly boundaries: readonly Term[];
}

export interface EncodedVersion {
  readonly rank: Term;
  readonly rules: ReadonlyMap<RuleIr, EncodedRule>;
}

export function worldOf(problem: Problem): World {
  problem.assert("(distinct args ctx)");
  problem.assert(`(<= 0 now ${BigInt(Date.UTC(2200, 0)) * 1_000_000n})`);
  const lists = new Lists(problem);
  return { problem, lists, asked: new Map(), positions: new Map(), maps: new Map() };
}

export function encodeVersion(world: World, version: Version): EncodedVersion {
  const encoder = new Encoder(world, version.fingerprints);
  const { problem } = world;
  const rules = new Map(
    version.rules.map((rule): [RuleIr, EncodedRule] => {
      encoder.boundaries.clear();
      const key = version.fingerprints.ofRule(rule);
      const { faults, fails } = encodeReach(encoder, rule.reach, rule.body, key, new Map());
      const rank = problem.name(
        "Int",
        ite(faults, "2", ite(fails, String(RANKS[rule.onFail]), "0")),
      );
      return [rule, { faults, fails, rank, boundaries: [...encoder.boundaries] }];
    }),
  );
  const reaches = (rank: number): Term =>
    or(
      String(RANKS[version.floor] >= rank),
      ...[...rules.values()].map((rule) => `(>= ${rule.rank} ${rank})`),
    );
  return { rank: problem.name("Int", ite(reaches(2), "2", ite(reaches(1), "1", "0"))), rules };
}

function encodeReach(
  encoder: Encoder,
  [step, ...rest]: readonly Reach[],
  body: RuleIr["body"],
  key: string,
  scope: Scope,
): Result {
  const named = (faults: Term, fails: Term): Result => ({
    faults: encoder.problem.name("Bool", faults),
    fails: encoder.problem.name("Bool", fails),
  });
  if (step === undefined) {
    const { ok, holds } = encodeBody(encoder, body, scope);
    return named(not(ok), and(ok, not(holds)));
  }
  if (step.kind === "if") {
    const { ok, holds } = encoder.condition(step.given, scope);
    const inner = encodeReach(encoder, rest, body, key, scope);
    return named(or(not(ok), and(holds, inner.faults)), and(ok, holds, inner.fails));
  }
  const { ok, value: list } = encoder.encode(step.list, scope);
  const some = (what: keyof Result): Term =>
    encoder.lists.some(list, `${what} ${key} ${[...scope.values()].join()}`, (element, index) => {
      const inner = new Map(scope)
        .set(step.element, element)
        .set(step.index, encoder.position(index));
      return encodeReach(encoder, rest, body, key, inner)[what];
    });
  return named(or(not(ok), some("faults")), and(ok, some("fails")));
}

function encodeBody(
  encoder: Encoder,
  body: PolicyIr | CheckIr,
  scope: Scope,
): { ok: Term; holds: Term } {
  if (body.kind === "policy") return encoder.condition(body.condition.expr, scope);
  const applies = body.when
    ? encoder.condition(body.when.expr, scope)
    : { ok: "true", holds: "true" };
  const operands = body.operands.map((operand) => encoder.encode(operand, scope).ok);
  const rows = encoder.rows(body.request, body.use, scope);
  const match = encoder.condition(body.condition.expr, new Map(scope).set(body.rows, rows.value));
  return {
    ok: and(applies.ok, implies(applies.holds, and(...operands, rows.ok, match.ok))),
    holds: implies(applies.holds, match.holds),
  };
}
