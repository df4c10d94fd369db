// The rules of each version of a tool, without their predicates. A report names only those that objected.
import type { Agent } from "../execute/ledger.js";
import { inChunks } from "./batches.js";
import type { Db } from "./schema.js";
import { storable } from "./storable.js";

export interface ListedRule {
  readonly id: string;
  readonly argument: string | null;
  readonly message: string | null;
}

/** Also marks them as still in use, which retention goes by. It needs the agent's turn. */
export async function keepRuleLists(db: Db, { name: agent, tools, now }: Agent): Promise<void> {
  const seen_at = now();
  const rows = tools.flatMap(({ settings: { name, version = "", rules } }) => {
    if (!rules) return [];
    const listed = Object.values(rules).map(
      ({ id, settings: { argument = null, message = null } }): ListedRule => ({
        id,
        argument,
        message,
      }),
    );
    return { agent, tool: storable(name, 200), version, rules: JSON.stringify(listed), seen_at };
  });
  const distinct = new Map(rows.map((row) => [row.tool + row.version, row]));
  for (const chunk of inChunks([...distinct.values()])) {
    await db
      .insertInto("actionrail_rule_lists")
      .values(chunk)
      .onConflict((conflict) =>
        conflict
          .columns(["version", "agent", "tool"])
          .doUpdateSet((eb) => ({ seen_at, rules: eb.ref("excluded.rules") })),
      )
      .execute();
  }
}

interface Ruled {
  readonly agent: string;
  readonly tool: string;
  readonly version: string;
}

/** A list for each call, which is empty where its tool had no rules. */
export async function ruleListsOf(db: Db, calls: readonly Ruled[]): Promise<ListedRule[][]> {
  if (calls.length === 0) return [];
  const rows = await db
    .selectFrom("actionrail_rule_lists")
    .selectAll()
    .where("version", "in", [...new Set(calls.map(({ version }) => version))])
    .execute();
  const keyOf = ({ agent, tool, version }: Ruled): string => `${agent}\0${tool}\0${version}`;
  const lists = new Map(rows.map((row) => [keyOf(row), row.rules]));
  return calls.map((call) => JSON.parse(lists.get(keyOf(call)) ?? "[]") as ListedRule[]);
}
