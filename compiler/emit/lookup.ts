import type { Lookup } from "../../runtime/source.js";
import type { Request } from "../check/ir.js";
import type { Block } from "./block.js";
import { literal, object, ts, type Code } from "./code.js";
import { camel } from "./names.js";

const MAX_ONE_LINE = 84;
const CLAUSE =
  / (?=(?:FROM|(?:LEFT |RIGHT |INNER |CROSS )?JOIN|WHERE|AND|GROUP BY|HAVING|ORDER BY|UNION)\b)(?<!LEFT |RIGHT |INNER |CROSS |OUTER )/i;

/** The name of the constant that holds the lookup. */
export function emitLookup(block: Block, { lookup, owner }: Request): Code {
  const { tool, hints } = block.rule;
  const value = lookupObject(lookup);
  if (owner?.kind !== "check") {
    return tool.constant([...(owner ? [owner.name] : hints), "lookup"], value, ts`rt.Lookup`);
  }
  const { module } = tool;
  const key = JSON.stringify([owner.name, value.source]);
  return module.sharedLookups.getOrInsertComputed(key, () => {
    const name = module.names.claimForInner(camel(owner.name, "lookup"));
    module.shared.constant(name, value, ts`rt.Lookup`);
    return name;
  });
}

function lookupObject(lookup: Lookup): Code {
  const entries = Object.entries(lookup).map(([name, value]): [string, Code] => {
    if (name === "params") return [name, ts`[${lookup.params.map(literal)}]`];
    return [name, name === "query" ? legibleSql(value as string) : literal(value as string)];
  });
  return object(entries, true);
}

/** A line of code for each line or clause. Joined again, they are exactly the text as written. */
function legibleSql(sql: string): Code {
  if (sql.includes("\n")) return ts`[${sql.split("\n").map(literal)}].join("\\n")`;
  const clauses = sql.length > MAX_ONE_LINE ? sql.split(CLAUSE) : [sql];
  return clauses.length > 1 ? ts`[${clauses.map(literal)}].join(" ")` : literal(sql);
}
