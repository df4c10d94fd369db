// `"%s of %.2f".format([...])`, from CEL's strings extension.
import Big from "big.js";
import { evaluationError } from "../fault.js";
import { map } from "../values/collections.js";
import { compare } from "../values/compare.js";
import { isNull } from "../values/fields.js";
import { numberText } from "../values/number.js";
import { integer, isObject, kindOf, known, number, type List } from "../values/read.js";
import { toText } from "./convert.js";

const DEFAULT_PLACES = 6;

/** `nulls`: the rule itself wrote `null` among the values. Any other must not pass as the text "null". */
export function format(template: string, values: List, nulls = false): string {
  let used = 0;
  const text = template.replace(
    /%(?:\.(\d{1,3}))?(.?)/gs,
    (whole, places?: string, verb?: string) => {
      if (whole === "%%") return "%";
      if (used >= values.length) throw evaluationError("format() has too few values");
      const value = values[used++];
      if (verb === "s") return describe(value, nulls);
      return clause(verb, value, places === undefined ? DEFAULT_PLACES : Number(places));
    },
  );
  if (used < values.length) throw evaluationError("format() has too many values");
  return text;
}

function clause(verb: string | undefined, value: unknown, places: number): string {
  switch (verb) {
    case "d":
      return numberText(number(value));
    case "f":
      return new Big(String(number(value))).toFixed(places, Big.roundHalfEven);
    case "e":
      return new Big(String(number(value)))
        .toExponential(places, Big.roundHalfEven)
        .replace(/(?<=e[+-])\d$/, "0$&");
    case "b":
      return inBase(typeof value === "boolean" ? Number(value) : value, 2);
    case "o":
      return inBase(value, 8);
    case "x":
      return hexadecimal(value);
    case "X":
      return hexadecimal(value).toUpperCase();
    default:
      throw evaluationError("format() has an unknown clause");
  }
}

function describe(value: unknown, nulls: boolean): string {
  if (nulls && isNull(value)) return "null";
  if (Array.isArray(value))
    return `[${map(value, (element) => describe(element, nulls)).join(", ")}]`;
  if (isObject(value)) {
    const keys = Object.keys(value).sort(compare);
    return `{${keys.map((key) => `${key}: ${describe(value[key], nulls)}`).join(", ")}}`;
  }
  const read = known(value);
  if (kindOf(read) === undefined) throw evaluationError("format() cannot show a value");
  return toText(read);
}

function inBase(value: unknown, base: number): string {
  return BigInt(numberText(integer(value))).toString(base);
}

function hexadecimal(value: unknown): string {
  if (typeof value !== "string") return inBase(value, 16);
  const bytes = new TextEncoder().encode(value);
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
