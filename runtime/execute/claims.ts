import { Call } from "../call.js";
import { evaluationError, type Blame } from "../fault.js";
import type { Rule } from "../rule.js";
import { scalar, scalarText, type Scalar } from "../values/bind.js";
import { toInstant } from "../values/instant.js";
import { isNum, parseNumber, type Num } from "../values/number.js";
import type { Charge } from "./ledger.js";

const MAX_LOCKS = 10_000;

/** The locks that a call needs and what it adds to limits, as its generated code states them. */
export class Claims extends Call {
  readonly locks = new Set<string>();
  readonly charges: (Charge & { readonly rule: Rule })[] = [];

  /** Locks the values of the first choice that has some. */
  lock(...choices: (readonly unknown[])[]): void {
    const named = choices.map((choice) =>
      choice
        .flat(Infinity)
        .filter((value) => typeof value === "string" || typeof value === "bigint" || isNum(value)),
    );
    // Booleans name no record, so lookups that bind nothing else share one lock.
    const otherwise = choices.flat(Infinity).some((value) => typeof value === "boolean")
      ? [""]
      : [];
    for (const value of named.find(({ length }) => length) ?? otherwise) {
      if (this.locks.add(folded(value as Scalar)).size > MAX_LOCKS)
        throw evaluationError("over the limit of 10,000 locks in one call");
    }
  }

  /** What `lock` names in a rule file. An object in its place blocks the call, as it would lock nothing. */
  keys(value: unknown, blame: Blame): unknown[] {
    return [value]
      .flat(Infinity)
      .filter((key) => key !== undefined && key !== null)
      .map((key) => scalar(key, blame));
  }

  charge(
    rule: Rule,
    limit: { counter: string; windowMs: number; max: Num },
    amount: Num,
    per: readonly Scalar[],
  ): void {
    this.charges.push({
      ...limit,
      rule,
      amount,
      counter: JSON.stringify([limit.counter, per.map(scalarText)]),
    });
  }
}

/** One text for all spellings that some database would take for one key. */
export function folded(value: Scalar): string {
  const text = String(value)
    .normalize("NFKD")
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .trim()
    .toLowerCase()
    .toUpperCase();
  const bare = text.replace(/[{}-]/g, "");
  // 32 digits may be a uuid or a padded number, so a uuid is folded as a number too.
  const key = /^[\dA-F]{32}$/.test(bare) ? bare : text;
  return scalarText(parseNumber(key) ?? `${toInstant(key)?.epochNanos ?? key}`);
}
