// The language's functions. One that is not spelled out here is an unknown function of its
// arguments, with at most a hint at how an example might get its result.
import { posix } from "node:path";
import { compile } from "../../../../runtime/language/pattern.js";
import { duration, timestamp } from "../../../../runtime/language/time.js";
import { EARLIEST, LATEST } from "../../../../runtime/values/instant.js";
import type { Comparison } from "../../../../runtime/values/match.js";
import type { ExprOf } from "../../../check/ir.js";
import { textOf } from "../../../check/nodes.js";
import { nameOf, signatures, type Operation } from "../../../check/operations.js";
import { encodeAggregate } from "./aggregates.js";
import { encodeSatisfies, truth } from "./comparisons.js";
import type { Encoded, Encoder } from "./encoder.js";
import { regularLanguage } from "./pattern.js";
import type { Sampled } from "./problem.js";
import { and, implies, int, is, ite, not, or, string, type Term } from "./smt.js";

const NANOS = { Time: [EARLIEST, LATEST], Span: [-(2n ** 63n), 2n ** 63n - 1n] } as const;
const HOST = regularLanguage("^[a-z][a-z0-9-]*(\\.[a-z]+)+$")?.term;
const NORMAL_PATH = regularLanguage("^(/[A-Za-z0-9_~-][A-Za-z0-9_.~-]*)+$")?.term;

const otherNames: Partial<Record<Operation, string>> = {
  divide: "`/`",
  remainder: "`%`",
  timePart: "a part of a date",
  columnContains: "`op: contains`",
  isEmpty: "`op: empty`",
  concatLists: "`+` on lists",
  isUnique: "`unique()`",
  members: "a macro over an object",
  pairs: "a macro over an object",
};

export function encodeOperation(encoder: Encoder, expr: ExprOf<"call">, values: Term[]): Encoded {
  const { problem, lists } = encoder;
  const [a = "", b = "", c = ""] = values;
  const [x, y, s, t] = [`(num ${a})`, `(num ${b})`, `(text ${a})`, `(text ${b})`];
  const as = (variant: string, term: Term): Encoded => ({
    ok: "true",
    value: `(${variant} ${term})`,
  });
  const inside = (value: Term): Term => problem.characters(value);
  const unknown = (): Encoded => unknownResult(encoder, expr, values);
  /** Exact where `known` holds. An example keeps to that case. */
  const where = (known: Term, { ok, value }: Encoded): Encoded => {
    const other = unknown();
    problem.narrow(implies(other.ok, known));
    return { ok: ite(known, ok, other.ok), value: ite(known, value, other.value) };
  };
  /** True in an example, or at least likely. */
  const hinted = (hint: (result: Term) => Term): Encoded => {
    const result = unknown();
    if (problem.findsExample) problem.narrow(and(result.ok, hint(result.value)));
    return result;
  };
  const written = textOf(expr.args.at(-1));
  const sampled = (operation: Sampled["operation"]): Encoded => {
    const { value } = unknown();
    problem.sampled.set(value, { operation, inputs: values, directory: written });
    return { ok: "true", value };
  };
  const tested = (real: (text: string, other: string) => boolean, spelled: () => Term): Encoded => {
    if (!problem.bounds?.usesSamples || written === undefined) return truth(spelled());
    const holds = problem.unknown("Bool", `test ${expr.operation}`, a, b);
    problem.tests.set(holds, { text: a, passes: (text) => real(text, written), spelled });
    return truth(holds);
  };

  switch (expr.operation) {
    case "dyn":
      return { ok: "true", value: a };
    case "add":
      return as("Num", `(+ ${x} ${y})`);
    case "subtract":
      return as("Num", `(- ${x} ${y})`);
    case "multiply":
      return as("Num", `(* ${x} ${y})`);
    case "negate":
      return as("Num", `(- ${x})`);
    case "abs":
      return as("Num", `(abs ${x})`);
    case "divide":
    case "remainder": {
      const exact = `(/ ${x} ${y})`;
      const { value } = hinted((result) =>
        expr.operation === "divide"
          ? `(= (num ${result}) ${exact})`
          : `(= (num ${result}) (- ${x} (* ${y} (truncated ${exact}))))`,
      );
      return { ok: not(`(= ${y} 0.0)`), value };
    }
    case "toInt":
    case "toDouble": {
      const convert = (number: Term): Encoded =>
        as("Num", expr.operation === "toInt" ? `(truncated ${number})` : number);
      problem.shapedTexts.add(s);
      return where(
        or(is("Num", a), and(is("Text", a), `(spells-number ${s})`)),
        convert(ite(is("Num", a), x, `(spelled-number ${s})`)),
      );
    }

    case "size": {
      if (expr.args[0]?.type.kind === "list") return as("Num", `(to_real ${lists.length(a)})`);
      const size = `(text-size ${s})`;
      problem.shapedTexts.add(s);
      problem.measuredTexts.add(s);
      problem.assert(and(`(>= ${size} 0)`, `(= (= ${size} 0) (= ${s} ${problem.text("")}))`));
      const measured = as("Num", `(to_real ${ite(is("Text", a), size, lists.length(a))})`);
      return expr.args[0]?.type.kind === "string"
        ? measured
        : where(not(is("Fields", a)), measured);
    }
    case "concatText":
      return { ok: "true", value: problem.spelled(`(str.++ ${inside(a)} ${inside(b)})`) };
    case "startsWith":
      return tested(
        (text, start) => text.startsWith(start),
        () => `(str.prefixof ${inside(b)} ${inside(a)})`,
      );
    case "endsWith":
      return tested(
        (text, end) => text.endsWith(end),
        () => `(str.suffixof ${inside(b)} ${inside(a)})`,
      );
    case "contains":
      return tested(
        (text, part) => text.includes(part),
        () => `(str.contains ${inside(a)} ${inside(b)})`,
      );
    case "matches": {
      const language = written === undefined ? undefined : regularLanguage(written);
      const usable = language && (language.exact || problem.findsExample);
      return tested(
        (text, pattern) => compile(pattern).test(text),
        () => (usable ? `(str.in_re ${inside(a)} ${language.term})` : `(flag ${unknown().value})`),
      );
    }
    case "lowerAscii":
    case "upperAscii":
    case "trim":
    case "round":
    case "toText":
      return hinted((result) => `(= ${result} ${a})`);
    case "host":
    case "domain": {
      if (problem.bounds?.usesSamples) return sampled(expr.operation);
      const before = expr.operation === "host" ? `"https://"` : `"someone@"`;
      return hinted((name) =>
        and(
          `(= ${inside(a)} (str.++ ${before} ${inside(name)}))`,
          `(str.in_re ${inside(name)} ${HOST})`,
        ),
      );
    }
    case "under": {
      if (problem.bounds?.usesSamples) return sampled("under");
      if (written === undefined || !/^\/[^\0\\]*$/.test(written)) {
        return hinted(
          (within) => `(= (flag ${within}) (str.prefixof (str.++ ${inside(b)} "/") ${inside(a)}))`,
        );
      }
      const resolved = problem.unknown("String", "resolved path", a);
      const ok = problem.unknown("Bool", "absolute path", a);
      problem.assert(`(str.prefixof "/" ${resolved})`);
      problem.narrow(
        and(
          ok,
          `(= ${resolved} (str.++ ${inside(a)} "/"))`,
          `(str.in_re ${inside(a)} ${NORMAL_PATH})`,
        ),
      );
      return truth(`(str.prefixof ${string(posix.normalize(`${written}/`))} ${resolved})`, ok);
    }

    case "timestamp":
      if (written !== undefined) return as("Time", int(timestamp(written).epochNanos));
      problem.shapedTexts.add(s);
      return where(not(is("Num", a)), { ok: `(is-time ${a})`, value: `(Time (instant ${a}))` });
    case "duration":
      return written === undefined ? unknown() : as("Span", int(duration(written).nanos));
    case "after":
      return inRange("Time", `(+ (time ${a}) (span ${b}))`);
    case "before":
      return inRange("Time", `(- (time ${a}) (span ${b}))`);
    case "since":
      return inRange("Span", `(- (time ${a}) (time ${b}))`);
    case "addDurations":
      return inRange("Span", `(+ (span ${a}) (span ${b}))`);
    case "subtractDurations":
      return inRange("Span", `(- (span ${a}) (span ${b}))`);
    case "negateDuration":
      return inRange("Span", `(- (span ${a}))`);

    case "isNull":
      return truth(`(is-null ${a})`);
    case "isGiven":
      return truth(not(or(`(is-null ${a})`, isEmptyList(encoder, a))));
    case "isSingleGiven":
      return { ...truth(not(`(is-null ${a})`)), ok: not(isEmptyList(encoder, a)) };
    case "hasKey":
      return truth(not(`(= ${encoder.field(a, t)} Absent)`));
    case "members":
      return where(is("Items", a), { ok: "true", value: a });
    case "decodeJson":
    case "jsonIfAny":
      return problem.findsExample
        ? { ok: not(is("Text", a)), value: a }
        : where(not(is("Text", a)), { ok: "true", value: a });
    case "jsonColumn": {
      const whole = encoder.requiredField(a, t);
      return where(whole.ok, whole);
    }
    case "satisfies":
      return encodeSatisfies(encoder, a, textOf(expr.args[1]) as Comparison, c);
    case "isEmpty": {
      const empty = or(
        `(is-null ${a})`,
        `(= ${a} (Text ${problem.text("")}))`,
        and(is("Items", a), `(= ${lists.length(a)} 0)`),
      );
      const mayBe = and(or(is("Text", a), is("Fields", a)), `(flag ${unknown().value})`);
      return truth(problem.findsExample ? empty : or(empty, mayBe));
    }
    case "columnContains":
      return hinted((found) =>
        and(
          is("Text", a),
          `(= (flag ${found}) ${and(is("Text", b), `(str.contains ${inside(a)} ${inside(b)})`)})`,
        ),
      );
    default:
      return encodeAggregate(encoder, expr.operation, values) ?? unknown();
  }
}

function isEmptyList({ lists }: Encoder, value: Term): Term {
  return and(is("Items", value), `(= ${lists.length(value)} 0)`);
}

function inRange(variant: keyof typeof NANOS, nanos: Term): Encoded {
  const [least, most] = NANOS[variant];
  return { ok: `(<= ${int(least)} ${nanos} ${most})`, value: `(${variant} ${nanos})` };
}

function unknownResult(
  { problem }: Encoder,
  { operation, type }: ExprOf<"call">,
  values: readonly Term[],
): Encoded {
  const signature = signatures.find((one) => one.operation === operation);
  const name = otherNames[operation] ?? (signature && `\`${nameOf(signature)}()\``);
  if (name) problem.approximated.add(name);
  const result = (sort: "Value" | "Real" | "Bool" | "Int"): Term =>
    problem.unknown(sort, operation, ...values);
  const ok = problem.unknown("Bool", `${operation} succeeds`, ...values);
  switch (type.kind) {
    case "number":
      return { ok, value: `(Num ${result("Real")})` };
    case "string":
      return { ok, value: `(Text ${result("Int")})` };
    case "boolean":
      return { ok, value: `(Flag ${result("Bool")})` };
    case "list":
      return { ok, value: `(Items ${result("Int")})` };
    case "timestamp":
      return { ok, value: `(Time ${result("Int")})` };
    case "duration":
      return { ok, value: `(Span ${result("Int")})` };
    default:
      return { ok, value: result("Value") };
  }
}
