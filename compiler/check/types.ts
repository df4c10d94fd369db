import type { Kind } from "../../runtime/values/read.js";
import type { TypeName } from "../read/spec.js";

/**
 * What the compiler knows of a value. Every argument and field has a Type object of its own, which
 * is filled in as the rules use it.
 */
export interface Type {
  kind: Kind | "null" | "unknown";
  /** Set where no schema speaks, so that use may decide. */
  inferred?: boolean;
  integer?: boolean;
  options?: readonly (string | number)[];
  element?: Type;
  fields?: Map<string, Type>;
  /** The type of an object's other fields. Without it, and unless inferred, there are none. */
  rest?: Type;
  /** A map that a rule spells out, as opposed to an object among the inputs. */
  written?: boolean;
  /** Made by `join`. It belongs to no input, so use tells nothing about its fields. */
  joined?: boolean;
  /** The last three shape only the typed guard's signature. */
  optional?: boolean;
  nullable?: boolean;
  scalar?: boolean;
}

export function unknownType(): Type {
  return { kind: "unknown" };
}

export function inferredType(): Type {
  return { kind: "unknown", inferred: true };
}

export function listOf(element: Type): Type {
  return { kind: "list", element };
}

/** The type with nothing known of its contents. */
export function plain(kind: Type["kind"]): Type {
  if (kind === "list") return listOf(unknownType());
  return kind === "object" ? { kind, rest: unknownType() } : { kind };
}

/** Gives an unknown type its kind. Its contents are then open to inference. */
export function settle(type: Type, kind: Kind): void {
  type.kind = kind;
  if (kind === "list") type.element = inferredType();
  if (kind === "object") Object.assign(type, { fields: new Map(), inferred: true });
}

/** Applies a `type:` from the rule file. False if the type is known to be another. */
export function declare(type: Type, name: TypeName): boolean {
  const kind = name === "integer" ? "number" : name;
  if (type.kind === "unknown") settle(type, kind);
  if (type.kind !== kind) return false;
  if (name === "integer") type.integer = true;
  return true;
}

/** The type of a value that has one of these types. What all of them demand is still checked. */
export function join(types: readonly Type[]): Type {
  const [first] = types;
  if (first === undefined || types.some(({ kind }) => kind !== first.kind || kind === "null")) {
    return unknownType();
  }
  if (types.every((type) => type === first)) return first;
  if (first.kind === "list") return listOf(join(types.map(elementOf)));
  if (first.kind === "object") return joinObjects(types);
  return { kind: first.kind, ...sharedDemands(types) };
}

/** Whole numbers and options are demanded of a value only if each of its possible types does so. */
export function sharedDemands(types: readonly Type[]): Pick<Type, "integer" | "options"> {
  const integer = types.every((type) => type.integer);
  return types.every(({ options }) => options)
    ? { integer, options: [...new Set(types.flatMap(({ options }) => options ?? []))] }
    : { integer };
}

function joinObjects(types: readonly Type[]): Type {
  const names = new Set(types.flatMap(({ fields }) => [...(fields?.keys() ?? [])]));
  const joinField = (name: string): Type =>
    join(types.flatMap(({ fields, rest }) => fields?.get(name) ?? rest ?? []));
  return {
    kind: "object",
    fields: new Map([...names].map((name) => [name, joinField(name)])),
    rest: join(types.map(({ rest }) => rest ?? unknownType())),
    written: types.every(({ written }) => written),
    joined: true,
  };
}

export function elementOf(list: Type): Type {
  return list.element ?? unknownType();
}

/** The type of a field whose name is known only at run time. */
export function anyFieldOf(object: Type): Type {
  return object.rest && !object.fields?.size ? object.rest : unknownType();
}

export function isScalar({ kind }: Type): boolean {
  return kind === "string" || kind === "number" || kind === "boolean";
}

const words: Record<Type["kind"], string> = {
  string: "text",
  number: "a number",
  boolean: "a condition",
  list: "a list",
  object: "an object",
  timestamp: "a time",
  duration: "a duration",
  null: "null",
  unknown: "a value",
};

export function describe(kinds: readonly Type["kind"][] | Type): string {
  return ("kind" in kinds ? [kinds.kind] : kinds).map((kind) => words[kind]).join(" or ");
}
