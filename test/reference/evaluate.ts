import { as, Stored } from "./compare.js";
import { Decimal } from "./decimal.js";
import { functions } from "./functions.js";
import { Invalid } from "./input.js";
import { attempt, fail, read } from "./values.js";

/** A tree is `[kind, ...parts]`. `names` holds values, or functions for those read lazily. */
export function evaluate([kind, ...parts], names) {
  if (Object.hasOwn(forms, kind)) return forms[kind](names, ...parts);
  return functions[kind](...parts.map((part) => evaluate(part, names)));
}

const holds = (tree, names) => as(Boolean, evaluate(tree, names));
const isAbsent = (value) => value instanceof Invalid && (value.raw ?? null) === null;

const forms = {
  literal: (names, value) => value,
  name: (names, name) => read(typeof names[name] === "function" ? names[name]() : names[name]),
  field: (names, from, key) => functions.index(evaluate(from, names), key),
  object: (names, ...entries) => new Map(entries.map(([key, part]) => [key, evaluate(part, names)])),
  "?": (names, test, yes, no) => evaluate(holds(test, names) ? yes : no, names),
  "&&": (names, a, b) => holds(a, names) && holds(b, names),
  "||": (names, a, b) => holds(a, names) || holds(b, names),
  and: (...all) => forms["&&"](...all),
  or: (...all) => forms["||"](...all),
  chain: (names, a, first, b, second, c) => holds([first, a, b], names) && holds([second, b, c], names),

  has(names, path) {
    const value = attempt(() => evaluate(path, names));
    const raw = value instanceof Invalid ? value.raw : value;
    return !isAbsent(value) && !(Array.isArray(raw) && raw.length === 0);
  },

  isNull(names, path) {
    const value = attempt(() => evaluate(path, names));
    if (value instanceof Stored) return value.value === null;
    if (value.code === "missing_context" && value.raw === undefined) throw value;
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
        return read(element(scopes.find(passes) ?? fail()));
      default:
        if (!result) return scopes.map((scope) => evaluate(body, scope));
        return scopes.flatMap((scope) => (passes(scope) ? [evaluate(result, scope)] : []));
    }
  },
};
