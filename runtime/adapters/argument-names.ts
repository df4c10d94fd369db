// A name too few would stop an agent whose rules are right, so what is in doubt gives no list at all.
import { jsonSchemaOf } from "../definition.js";
import { referredTo } from "../schema-reference.js";
import { isObject, type Fields } from "../values/read.js";

/** What zod 3, zod 4 and zod/mini have in common. */
interface Zod {
  readonly shape?: unknown;
  readonly _def?: ZodParts;
  readonly _zod?: { readonly def: ZodParts };
}

interface ZodParts {
  readonly options?: unknown;
  readonly left?: unknown;
  readonly right?: unknown;
  readonly effect?: { readonly type: string };
  readonly schema?: unknown;
}

/** The names in JSON Schema, in a validator, or in a record with a validator for each argument. */
export function argumentNames(schema: unknown): string[] | undefined {
  const fields = isObject(schema) ? Object.values(schema) : [];
  if (fields.length > 0 && fields.every((field) => isObject(field) && "~standard" in field))
    return Object.keys(schema as Fields);
  return listedIn(outlineOf(schema)) ?? listedIn(jsonSchemaOf(schema));
}

/** Zod 3 and zod/mini give no JSON Schema, and zod 4 none for a type such as a date. */
function outlineOf(schema: unknown): object | undefined {
  const { shape, _zod, _def: def = _zod?.def } = (schema ?? {}) as Zod;
  if (!def) return undefined;
  if (isObject(shape)) return { properties: shape };
  if (def.effect?.type === "refinement") return outlineOf(def.schema);
  const parts = def.left ? [def.left, def.right] : def.options;
  return Array.isArray(parts) ? { anyOf: parts.map(outlineOf) } : undefined;
}

function listedIn(root: unknown): string[] | undefined {
  const known = new Map<unknown, string[] | undefined>();
  return visit(root);

  function visit(part: unknown): string[] | undefined {
    if (!isObject(part) || "patternProperties" in part) return undefined;
    // A part that leads back to itself adds nothing the second time.
    if (!known.has(part)) known.set(part, []).set(part, namesOf(part));
    return known.get(part);
  }

  function namesOf(part: Fields): string[] | undefined {
    const { properties, allOf = [], anyOf = [], oneOf = [], $ref } = part;
    const referred = $ref === undefined ? [] : [referredTo(root, $ref)];
    const lists = [allOf, anyOf, oneOf, referred].flat().map(visit);
    if (isObject(properties)) lists.unshift(Object.keys(properties));
    if (lists.length === 0 || lists.includes(undefined)) return undefined;
    const dependent = [part["dependentSchemas"], part["dependencies"]].filter(isObject);
    const conditional = [part["then"], part["else"], ...dependent.flatMap(Object.values<unknown>)];
    return [...new Set([...lists, ...conditional.map(visit)].flatMap((names) => names ?? []))];
  }
}
