// The counters behind limits. The caller has each counter's turn.
import type { Charge } from "../execute/ledger.js";
import { add, subtract } from "../language/decimal.js";
import { exact, gt, numberText, type Num } from "../values/number.js";
import type { Db } from "./schema.js";

export interface Weighed extends Charge {
  readonly overLimit: boolean;
  readonly total: Num;
  readonly at: number;
}

export async function weigh(db: Db, charge: Charge, now: number): Promise<Weighed> {
  const counter = db
    .selectFrom("actionrail_charges")
    .selectAll()
    .where("counter", "=", charge.counter)
    .limit(1);
  const last = await counter.orderBy("at", "desc").orderBy("seq", "desc").executeTakeFirst();
  const first =
    last &&
    (await counter
      .where("at", ">", now - charge.windowMs)
      .orderBy("at")
      .orderBy("seq")
      .executeTakeFirst());
  const total = exact(last?.total_after ?? "0");
  const used = first ? subtract(total, exact(first.total_before)) : 0;
  // A negative amount gives nothing back.
  const amount = gt(charge.amount, 0) ? charge.amount : 0;
  // Never before the last one, so that a clock that is behind cannot unsort the totals.
  return {
    ...charge,
    amount,
    total,
    at: Math.max(now, last?.at ?? 0),
    overLimit: gt(add(used, amount), charge.max),
  };
}

/** Limits that differ only in window and max share a counter, which is charged once. */
export async function reserve(db: Db, charges: readonly Weighed[]): Promise<void> {
  const longest = new Map(
    charges.toSorted((a, b) => a.windowMs - b.windowMs).map((charge) => [charge.counter, charge]),
  );
  for (const { counter, at, total, amount, windowMs } of longest.values()) {
    const totals = { total_before: numberText(total), total_after: numberText(add(total, amount)) };
    await db
      .insertInto("actionrail_charges")
      .values({ counter, at, ...totals, expires_at: at + windowMs })
      .execute();
  }
}
