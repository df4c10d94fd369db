import { as, Stored } from "./compare.js";
import { Decimal } from "./decimal.js";
import { functions } from "./functions.js";
import { attempt, carried, fail, Failure, Invalid, nameless, read } from "./values.js";

/** A tree is `[kind, ...parts]`. `names` holds values, or functions for those read lazily. */
export function evaluate(tree, names) {
  return read(locate(tree, names));
}

/** The same, but an invalid input is returned, for `has` and `== null` to look at. */
export function locate([kind, ...parts], names) {
  if (Object.hasOwn(forms, kind)) return forms[kind](names, ...parts);
  const operands = parts.map((part) => attempt(() => evaluate(part, names)));
  if (!operands.some((one) => one instanceof Failure)) return functions[kind](...operands);
  // Of several faults among the operands, any one may be reported.
  const codesOf = (one) => (one instanceof Stored ? "evaluation_error" : (one.codes ?? []));
  return fail(...operands.flat().flatMap(codesOf));
}

const holds = (tree, names) => as(Boolean, evaluate(tree, names));
const isAbsent = (value) => value instanceof Invalid && (value.raw ?? null) === null;

/** The field without reading it, or its object if that is absent. */
function peek([, from, key], names) {
  const object = locate(from, names);
  const isNamed = object.codes?.length === 1;
  return isAbsent(object) && isNamed ? object : functions.index(read(object), key);
}

const forms = {
  literal: (names, value) => value,
  name: (names, name) => (typeof names[name] === "function" ? names[name]() : names[name]),
  field: (names, from, key) => functions.index(evaluate(from, names), key),
  object(names, ...entries) {
    const values = evaluate(["list", ...entries.map(([, part]) => part)], names);
    return new Map(entries.map(([key], i) => [key, values[i]]));
  },
  "?": (names, test, yes, no) => carried(evaluate(holds(test, names) ? yes : no, names)),
  "&&": (names, a, b) => holds(a, names) && holds(b, names),
  "||": (names, a, b) => holds(a, names) || holds(b, names),
  and: (...all) => forms["&&"](...all),
  or: (...all) => forms["||"](...all),
  chain: (names, a, first, b, second, c) =>
    holds([first, a, b], names) && holds([second, b, c], names),

  has(names, path) {
    const value = peek(path, names);
    const raw = value instanceof Invalid ? value.raw : value;
    const isEmptyList = Array.isArray(raw) && raw.length === 0;
    if (isEmptyList && value instanceof Invalid && value.type !== "array") throw value;
    return !isAbsent(value) && !isEmptyList;
  },

  isNull(names, path) {
    const value = peek(path, names);
    if (value instanceof Stored) return value.value === null;
    if (value.codes?.includes("missing_context") && value.raw === undefined) throw value;
    return value instanceof Invalid ? isAbsent(value) : read(value) === null;
  },

  macro(names, name, collection, variables, body, result) {
    const over = evaluate(collection, names);
    const scopes = [...over.entries()].map(([key, element]) => {
      const pair = over instanceof Map ? [key, element] : [new Decimal(key), element];
      const bound = variables.length === 2 ? pair : [over instanceof Map ? key : element];
      return { ...names, ...Object.fromEntries(variables.map((one, i) => [one, bound[i]])) };
    });
    const passes = (scope) => holds(body, scope);
    const element = (scope) => scope[variables[0]];
    switch (name) {
      case "all":
        return scopes.every(passes);
      case "exists":
        return scopes.some(passes);
      case "exists_one":
        return scopes.filter(passes).length === 1;
      case "count":
        return new Decimal(scopes.filter(passes).length);
      case "filter":
        return scopes.filter(passes).map(element);
      case "find":
        return element(scopes.find(passes) ?? fail());
      default:
        if (!result) return scopes.map((scope) => nameless(evaluate(body, scope)));
        return scopes.filter(passes).map((scope) => nameless(evaluate(result, scope)));
    }
  },
};
