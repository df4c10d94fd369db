import type { ColumnKind, Inspection } from "../../inspection.js";
import type { Statement } from "../sql/statement.js";
import type { PostgresConnection } from "./connection.js";
import { Query } from "./query.js";
import { kindOf } from "./types.js";

const samples: Record<ColumnKind, string | undefined> = {
  text: "a",
  number: "1",
  boolean: "true",
  time: "2000-01-01",
  uuid: "00000000-0000-0000-0000-000000000000",
  other: undefined,
};

interface Plan {
  readonly "Relation Name"?: string;
  readonly "Index Cond"?: string;
  readonly "Recheck Cond"?: string;
  readonly Plans?: readonly Plan[];
}

export async function inspect(
  connection: PostgresConnection,
  statement: Statement<string>,
  timeoutMs: number,
): Promise<Inspection> {
  const { sql } = new Query(statement);
  const described = await connection.transact([{ describe: sql }], timeoutMs);
  const [result] = described.results;
  if (described.error || !result) return { refusal: described.error?.message ?? "" };
  const kinds = result.paramTypes.map(kindOf);

  // With sequential scans discouraged, one remains only where no index can serve, however small the table.
  const discourage = {
    run: { sql: "SELECT set_config('enable_seqscan', 'off', true)" },
    values: [],
  };
  const explain = {
    run: { sql: `EXPLAIN (FORMAT JSON) ${sql}` },
    values: kinds.map((kind) => samples[kind] ?? "a"),
  };
  const explained = await connection.transact([discourage, explain], timeoutMs);
  // A missing privilege or a row security policy shows only now. A sample that does not fit is our own fault.
  if (explained.error && !(explained.error as { code?: string }).code?.startsWith("22"))
    return { refusal: explained.error.message };
  const plans = JSON.parse(explained.results[1]?.lists[0]?.[0] ?? "[]") as { Plan: Plan }[];
  return {
    columns: (result.fields ?? []).map(({ name, dataTypeID }) => ({
      name,
      kind: kindOf(dataTypeID),
    })),
    params: new Map(statement.parameters.map(({ param }, i) => [param, kinds[i] ?? "other"])),
    scans: plans.flatMap(({ Plan }) => scansIn(Plan)),
  };
}

function scansIn(plan: Plan): string[] {
  const table = (plan["Index Cond"] ?? plan["Recheck Cond"]) ? undefined : plan["Relation Name"];
  return [...(table ? [table] : []), ...(plan.Plans ?? []).flatMap(scansIn)];
}
