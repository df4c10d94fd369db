import type { Type } from "../check/types.js";
import { joined, key, literal, ts, type Code } from "./code.js";

/** A longer list would be spelled out at each use, and slow tsc down. Rules still enforce it. */
const MAX_LISTED_OPTIONS = 500;

/** What a typed guard accepts for a value of this type. */
export function emitType(type: Type): Code {
  const { options } = type;
  const code =
    options && options.length <= MAX_LISTED_OPTIONS
      ? joined(options.map(literal), ts` | `)
      : emitKind(type);
  return type.nullable && code.source !== "unknown" ? ts`${code} | null` : code;
}

function emitKind({ kind, scalar, element, fields, rest, inferred }: Type): Code {
  switch (kind) {
    case "string":
      return ts`string`;
    case "number":
      return ts`number`;
    case "boolean":
      return ts`boolean`;
    case "timestamp":
      return ts`Date | string`;
    case "list":
      return ts`readonly (${element ? emitType(element) : ts`unknown`})[]`;
    case "object":
      if (fields?.size)
        return (rest ?? inferred) ? ts`rt.Open<${emitFields(fields)}>` : emitFields(fields);
      return rest && rest.kind !== "unknown"
        ? ts`Readonly<Record<string, ${emitType(rest)}>>`
        : ts`object`;
    default:
      return scalar ? ts`rt.Key` : ts`unknown`;
  }
}

export function emitFields(fields: ReadonlyMap<string, Type>): Code {
  const members = [...fields].map(
    ([name, type]) => ts`${key(name)}${type.optional ? ts`?` : ts``}: ${emitType(type)};\n`,
  );
  return fields.size === 0 ? ts`object` : ts`{\n${joined(members, ts``)}}`;
}
