// From the solver's model to a call that can be run.
import { divide } from "../../../../runtime/language/decimal.js";
import { timestampText } from "../../../../runtime/language/time.js";
import { instantAt } from "../../../../runtime/values/instant.js";
import { numberText, parseNumber, type Num } from "../../../../runtime/values/number.js";
import type { Fields } from "../../../../runtime/values/read.js";
import type { Scenario } from "../scenario.js";
import type { World } from "./encoder.js";
import type { Access } from "./problem.js";
import { readFraction, readString, type SExpression, type Term } from "./smt.js";
import type { Solver } from "./solver.js";

/** Nothing stops a model from making an object part of itself. */
const MAX_DEPTH = 8;
const MAX_VALUES = 100_000;

const SHAPES = ["text-size", "spells-time", "spelled-time", "spells-number", "spelled-number"];

export async function scenarioFrom(
  solver: Solver,
  { problem, asked }: World,
  now: Date,
): Promise<Scenario> {
  const accesses = [...problem.fields.values(), ...problem.items.values()];
  const lookups = [...asked.values()];
  const values = [
    ...accesses.map(({ value }) => value),
    ...lookups.flatMap((one) => [one.rows, ...one.values]),
  ];
  const model = await solver.values([
    ...new Set([
      "args",
      "ctx",
      ...[...problem.spelledTexts].flatMap((id) => [id, `(characters ${id})`]),
      ...accesses.flatMap(({ owner, key }) => [owner, key]),
      ...values.flatMap((value) => [value, `(length (items ${value}))`]),
      ...lookups.flatMap(({ fails, values }) => [
        fails,
        ...values.flatMap((list) => itemsOf(list, problem.bounds?.width)),
      ]),
      ...[...problem.shapedTexts].flatMap((text) => [
        text,
        ...SHAPES.map((shape) => `(${shape} ${text})`),
      ]),
    ]),
  ]);
  const valueOf = (term: Term): SExpression => model.get(term) as SExpression;
  const whole = (term: Term): bigint => readFraction(valueOf(term))[0];

  const texts = new Map([...problem.literals].map(([text, id]) => [BigInt(id), text]));
  const characters = new Map(
    [...problem.spelledTexts].map((id) => [whole(id), readString(valueOf(`(characters ${id})`))]),
  );
  const unshaped = (id: bigint): string =>
    characters.get(id) ??
    (2n * id * id + id)
      .toString(36)
      .replace(/\d/g, (digit) => "ABCDEFGHIJ"[Number(digit)] as string);
  const shaped = (id: Term): string => {
    const time =
      valueOf(`(spells-time ${id})`) === "true" && instantAt(whole(`(spelled-time ${id})`));
    if (time) return timestampText(time);
    if (valueOf(`(spells-number ${id})`) === "true")
      return numberText(numberFrom(valueOf(`(spelled-number ${id})`)));
    const [text, size] = [unshaped(whole(id)), Number(whole(`(text-size ${id})`))];
    if (!measured.has(whole(id))) return text;
    return text.padEnd(size, "x").slice(0, characters.has(whole(id)) ? undefined : size);
  };
  const measured = new Set([...problem.measuredTexts].map(whole));
  for (const id of problem.shapedTexts) if (!texts.has(whole(id))) texts.set(whole(id), shaped(id));
  const textFrom = (id: SExpression | undefined): string =>
    texts.get(readFraction(id)[0]) ?? unshaped(readFraction(id)[0]);

  const byOwner = (log: ReadonlyMap<Term, Access>): Map<string, Access[]> =>
    Map.groupBy(log.values(), ({ owner }) => String(whole(owner)));
  const [fields, items] = [byOwner(problem.fields), byOwner(problem.items)];
  let budget = MAX_VALUES;

  function objectFrom(id: bigint, depth: number): Fields {
    const entries = (fields.get(String(id)) ?? []).map(
      ({ key, value }) => [textFrom(valueOf(key)), build(value, depth + 1)] as const,
    );
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  function build(term: Term, depth: number): unknown {
    const [variant, content] = [valueOf(term)].flat();
    if (variant === "Absent") return undefined;
    if (variant === "Flag") return content === "true";
    if (variant === "Num") return numberFrom(content);
    if (variant === "Text") return textFrom(content);
    if (depth > MAX_DEPTH || budget-- < 0) return null;
    if (variant === "Fields") return objectFrom(readFraction(content)[0], depth);
    if (variant !== "Items") return null;
    const read = items.get(String(readFraction(content)[0])) ?? [];
    // A list that the rules have computed is read under its own name.
    const positions = new Map(
      itemsOf(term, problem.bounds?.width)
        .filter((one) => model.has(one))
        .entries(),
    );
    for (const { key, value } of read) positions.set(Number(whole(key)), value);
    const length = Math.min(Number(whole(`(length (items ${term}))`)), 10_000, budget);
    budget -= Math.max(length, 0);
    let last: unknown = null;
    return Array.from({ length }, (_, i) => {
      const element = positions.get(i);
      return element === undefined ? last : (last = build(element, depth + 1) ?? null);
    });
  }

  return {
    args: objectFrom(whole("args"), 0),
    ctx: objectFrom(whole("ctx"), 0),
    now,
    answers: lookups.map(({ key, values, rows, fails }) => ({
      key,
      values: values.map((value) => build(value, 0)),
      rows: valueOf(fails) === "true" ? undefined : (build(rows, 0) as Fields[]),
    })),
  };
}

function itemsOf(list: Term, width = 0): Term[] {
  return Array.from({ length: width }, (_, i) => `(item (items ${list}) ${i})`);
}

function numberFrom(number: SExpression | undefined): Num {
  const [above, below] = readFraction(number).map((part) => parseNumber(String(part)));
  return divide(above ?? 0, below ?? 1);
}
