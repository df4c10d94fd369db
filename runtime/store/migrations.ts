import { sql, type ColumnDefinitionBuilder, type CreateTableBuilder } from "kysely";
import { permanent } from "../source.js";
import type { Engine } from "./engine.js";
import type { Db } from "./schema.js";

type Migration = (db: Db, engine: Engine) => Promise<void>;

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

/** Columns by type, with `?` after those that may be NULL. */
function withColumns(
  table: CreateTableBuilder<string>,
  columns: { text: string; bigint?: string },
): CreateTableBuilder<string> {
  const all = Object.entries(columns).flatMap(([type, names]) =>
    names.split(" ").map((name) => [name, type as "text" | "bigint"] as const),
  );
  return all.reduce(
    (built, [name, type]) =>
      built.addColumn(name.replace("?", ""), type, name.endsWith("?") ? undefined : required),
    table,
  );
}

/** The store's format version is how many of these it has had. Add to the list; never change an entry. */
const migrations: readonly Migration[] = [
  async ({ schema }: Db, { serialKey }: Engine): Promise<void> => {
    const create = (
      name: string,
      key: string[],
      columns: { text: string; bigint?: string },
    ): Promise<void> => {
      const table = withColumns(schema.createTable(`actionrail_${name}`), columns);
      return (
        key.length > 0
          ? table.addPrimaryKeyConstraint(`actionrail_${name}_key`, key as never[])
          : table.addColumn("seq", ...serialKey)
      ).execute();
    };
    const index = (table: string, ...columns: string[]): ReturnType<typeof schema.createIndex> =>
      schema
        .createIndex(`actionrail_${table}_by_${columns[0]}`)
        .on(`actionrail_${table}`)
        .columns(columns);

    await create("processes", ["id"], { text: "id", bigint: "seen_at lease_ms" });
    await create("locks", ["hash"], { text: "hash call_id process_id" });
    await create("activity", [], {
      text: "id agent tool mode version outcome report approval_id? result process_id?",
      bigint: "at traits finished_at?",
    });
    await create("approvals", ["id"], {
      text: "id binding agent version holds report status reviewer? note?",
      bigint: "created_at ttl_ms expires_at settled_at? notify_at? notify_attempts",
    });
    await create("charges", [], {
      text: "counter total_before total_after",
      bigint: "at expires_at",
    });
    await create("agents", ["process_id", "agent"], {
      text: "process_id agent version mode monitored sources",
      bigint: "started_at seen_at",
    });
    await create("tools", ["agent", "name"], {
      text: "agent name kind protection mode version arguments guarded",
      bigint: "covered seen_at",
    });
    await create("registered", ["agent", "name"], { text: "agent name arguments" });
    await create("rule_lists", ["version", "agent", "tool"], {
      text: "version agent tool rules",
      bigint: "seen_at",
    });
    await create("lookups", ["hour", "agent", "source"], {
      text: "agent source latencies error?",
      bigint: "hour errors error_at?",
    });
    // The numbers come first, so that SQLite reads them without the long texts.
    await create("segments", ["number"], {
      bigint: "number calls first_at last_at",
      text: "names columns",
    });
    await create("tokens", ["name"], { text: "name role hash", bigint: "created_at" });
    await index("locks", "call_id").execute();
    await index("activity", "id").unique().execute();
    await index("activity", "at").execute();
    await index("activity", "process_id").where(sql.ref("process_id"), "is not", null).execute();
    await index("approvals", "binding", "expires_at").execute();
    await index("approvals", "expires_at").execute();
    await index("approvals", "status", "expires_at", "notify_at", "created_at").execute();
    await index("approvals", "settled_at").where(sql.ref("settled_at"), "is not", null).execute();
    await index("agents", "agent", "seen_at").execute();
    await index("charges", "counter", "at", "seq").execute();
    await index("charges", "expires_at").execute();
  },
];

export async function migrate(db: Db, engine: Engine, steps = migrations): Promise<void> {
  await withColumns(db.schema.createTable("actionrail_meta").ifNotExists(), { text: "name value" })
    .addPrimaryKeyConstraint("actionrail_meta_key", ["name"] as never[])
    .execute();
  const version = Number(await metaOrSet(db, "format", "0"));
  if (!(version <= steps.length))
    throw permanent("the store was written by a newer release of actionrail");
  for (const step of steps.slice(version)) await step(db, engine);
  await db
    .updateTable("actionrail_meta")
    .set({ value: String(steps.length) })
    .where("name", "=", "format")
    .execute();
}

/** The stored value, which is `value` if there was none. */
export async function metaOrSet(db: Db, name: string, value: string): Promise<string> {
  await db
    .insertInto("actionrail_meta")
    .values({ name, value })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (
    await db
      .selectFrom("actionrail_meta")
      .select("value")
      .where("name", "=", name)
      .executeTakeFirstOrThrow()
  ).value;
}
