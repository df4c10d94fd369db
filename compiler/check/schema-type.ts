import { referredTo } from "../../runtime/schema-reference.js";
import { isJsonObject } from "../read/definitions.js";
import { inferredType, listOf, sharedDemands, unknownType, type Type } from "./types.js";

/** Beyond these, a value's type is left to the run-time checks. */
const MAX_DEPTH = 32;
const MAX_REPEATS = 2;
const MAX_REFERRED_SCHEMAS = 10_000;

type Schema = Readonly<Record<string, unknown>>;

/** What a JSON Schema says about the type of its values. Bounds and formats are not its concern. */
export function schemaType(root: unknown): Type {
  // References multiply. Following fewer levels everywhere keeps one argument from starving the next.
  for (let levels = MAX_DEPTH / 2; ; levels >>= 1) {
    const type = typeWithin(root, levels);
    if (type) return type;
  }
}

/** Undefined if following references this many levels deep takes too much. */
function typeWithin(root: unknown, levels: number): Type | undefined {
  const open = [root];
  const enums = new Map<Schema, Type>();
  let referred = 0;

  function convert(schema: unknown, depth: number): Type {
    if (open.length > 1) referred++;
    if (!isJsonObject(schema) || depth > MAX_DEPTH) return inferredType();
    const branch = (part: unknown): Type => convert(part, depth + 1);
    // Only a union has use for a schema that takes nothing but null.
    const inner = (part: unknown): Type => {
      const type = branch(part);
      return type.kind === "null" ? unknownType() : type;
    };
    const own = enumType(schema) ?? ownType(schema, inner);
    const type = intersect([
      ...(typeof schema["$ref"] === "string" ? [follow(schema["$ref"], depth)] : []),
      own,
      ...listAt(schema, "allOf").map(inner),
      ...["anyOf", "oneOf"]
        .filter((key) => key in schema)
        .map((key) => uniteBeside(own, listAt(schema, key).map(branch))),
    ]);
    if (schema["nullable"] === true) type.nullable = true;
    return type;
  }

  function follow(reference: string, depth: number): Type {
    const target = referredTo(root, reference);
    // Options are enforced, and cost little, so no limit drops them.
    const options = isJsonObject(target) ? enumType(target) : undefined;
    if (options) return options;
    const repeats = open.filter((schema) => schema === target).length;
    if (open.length > levels || repeats === MAX_REPEATS || referred > MAX_REFERRED_SCHEMAS)
      return unknownType();
    open.push(target);
    const type = convert(target, depth + 1);
    open.pop();
    return type;
  }

  function enumType(schema: Schema): Type | undefined {
    const values = "const" in schema ? [schema["const"]] : listAt(schema, "enum");
    if (values.length === 0) return undefined;
    const type = enums.getOrInsertComputed(schema, () => unite(values.map(constantType)));
    return { ...type, ...(schema["nullable"] === true && { nullable: true }) };
  }

  const type = convert(root, 0);
  return referred > MAX_REFERRED_SCHEMAS ? undefined : type;
}

function listAt(schema: Schema, key: string): unknown[] {
  return Array.isArray(schema[key]) ? (schema[key] as unknown[]) : [];
}

function ownType(schema: Schema, inner: (part: unknown) => Type): Type {
  const implied = "properties" in schema ? "object" : "items" in schema ? "array" : [];
  const names = [...new Set([schema["type"] ?? implied].flat())];
  return names.length === 0
    ? inferredType()
    : unite(names.map((name) => namedType(name, schema, inner)));
}

function constantType(value: unknown): Type {
  if (value === null) return { kind: "null" };
  if (typeof value === "string") return { kind: "string", options: [value] };
  if (typeof value === "boolean") return { kind: "boolean" };
  if (typeof value !== "number") return unknownType();
  // A larger one has lost digits in JSON.parse.
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER
    ? { kind: "number", options: [value] }
    : { kind: "number" };
}

function namedType(name: unknown, schema: Schema, inner: (part: unknown) => Type): Type {
  // Some providers spell types in capitals, and an unknown type would hide all that is inside it.
  const kind = typeof name === "string" ? name.trim().toLowerCase() : name;
  switch (kind) {
    case "string":
    case "number":
    case "boolean":
    case "null":
      return { kind };
    case "integer":
      return { kind: "number", integer: true };
    case "array": {
      const tuple = "prefixItems" in schema || Array.isArray(schema["items"]);
      return listOf(tuple ? unknownType() : inner(schema["items"]));
    }
    case "object":
      return objectType(schema, inner);
    default:
      return unknownType();
  }
}

function objectType(schema: Schema, inner: (part: unknown) => Type): Type {
  const { properties, additionalProperties: more, patternProperties } = schema;
  const required = new Set(listAt(schema, "required"));
  const fields = new Map(
    Object.entries(isJsonObject(properties) ? properties : {}).map(([name, property]) => [
      name,
      Object.assign(inner(property), { optional: !required.has(name) }),
    ]),
  );
  if (patternProperties) return { kind: "object", fields, rest: unknownType() };
  if (more === false || (properties && !more)) return { kind: "object", fields };
  const rest = inner(more);
  return rest.kind === "unknown" && !properties
    ? { kind: "object", fields, inferred: true }
    : { kind: "object", fields, rest: rest.kind === "unknown" ? unknownType() : rest };
}

/** A value that fits any one of the types. */
function unite(all: readonly Type[]): Type {
  const types = all.filter(({ kind }) => kind !== "null");
  const nullable = types.length < all.length || types.some((type) => type.nullable);
  const [first] = types;
  if (first === undefined) return { kind: nullable ? "null" : "unknown", nullable };
  if (types.some(({ kind }) => kind !== first.kind)) return { kind: "unknown", nullable };
  if (types.length === 1) return { ...first, nullable };
  const united: Type = { kind: first.kind, nullable, ...sharedDemands(types) };
  if (first.kind === "list") united.element = unite(types.flatMap(({ element }) => element ?? []));
  if (first.kind === "object") {
    united.fields = combineFields(types, (found) => ({
      ...unite(found),
      optional: found.length < types.length || found.some(({ optional }) => optional),
    }));
    if (types.some(({ rest, inferred }) => rest ?? inferred)) united.rest = unknownType();
  }
  return united;
}

/** A branch that is silent on a field of `own` leaves it free, whatever the other branches say. */
function uniteBeside(own: Type, branches: readonly Type[]): Type {
  const united = unite(branches);
  for (const name of own.fields?.keys() ?? []) {
    if (united.fields?.has(name) && branches.some(({ fields }) => fields?.has(name) === false))
      united.fields.delete(name);
  }
  return united;
}

/** A value that fits all of the types. */
function intersect(all: readonly Type[]): Type {
  const types = all.filter(({ kind }) => kind !== "unknown");
  const [first] = types;
  if (first === undefined) return all.find(({ inferred }) => !inferred) ?? inferredType();
  if (types.length === 1) return first;
  const nullable = types.every((type) => type.nullable);
  if (first.kind === "list")
    return { ...listOf(intersect(types.flatMap(({ element }) => element ?? []))), nullable };
  if (first.kind !== "object") return { ...narrowest(first, types), nullable };
  const fields = combineFields(types, (found) => ({
    ...intersect(found),
    optional: found.every(({ optional }) => optional),
  }));
  const open = types.every(({ rest, inferred }) => rest ?? inferred);
  return { kind: "object", fields, nullable, ...(open && { rest: unknownType() }) };
}

function narrowest(first: Type, types: readonly Type[]): Type {
  const count = ({ options }: Type): number => options?.length ?? Infinity;
  const fewest = types.reduce((best, type) => (count(type) < count(best) ? type : best), first);
  return { ...fewest, integer: types.some(({ integer }) => integer) };
}

function combineFields(
  objects: readonly Type[],
  combine: (found: Type[]) => Type,
): Map<string, Type> {
  const found = new Map<string, Type[]>();
  for (const [name, type] of objects.flatMap(({ fields }) => [...(fields ?? [])]))
    found.getOrInsert(name, []).push(type);
  return new Map([...found].map(([name, types]) => [name, combine(types)]));
}
