import { MAX_ROWS, permanent, type Row } from "../../source.js";
import { toRows } from "../sql/rows.js";
import type { Statement } from "../sql/statement.js";
import { MARK } from "./dialect.js";
import type { Step, StepResult } from "./transaction.js";
import { arrayOidOf, decoderFor, isPlainSpelling } from "./types.js";

/** A statement, with what the server has told of it. */
export class Query {
  readonly sql: string;
  /** A setting that one lookup makes would reach the others in its transaction. */
  readonly changesSettings: boolean;
  /** Until then it runs alone, where it can delay nobody. */
  slowUntil = 0;
  runningAlone = 0;
  #batch:
    { readonly sql: string; readonly types: number[]; readonly paramTypes: string } | undefined;
  #batchRefused = false;

  constructor(private readonly statement: Statement<string>) {
    this.sql = statement.sql.replace(MARK, "$$$1");
    this.changesSettings = /set_config/i.test(this.sql);
  }

  get batchable(): boolean {
    return this.#batch !== undefined;
  }

  single(values: readonly string[]): Step {
    return { describe: this.sql, values };
  }

  /** The plain statement is described again each time: a column's type may have changed. */
  batch(members: readonly (readonly string[])[]): Step {
    const columns = this.statement.parameters.map((_, i) =>
      arrayLiteral(members.map((values) => values[i] as string)),
    );
    return {
      describe: this.sql,
      ...(this.#batch && { run: this.#batch }),
      values: columns,
      unlimited: true,
    };
  }

  /** Notes the parameters' types. False if `used` is a batch that was written for others. */
  learn({ paramTypes }: StepResult, used: object | undefined): boolean {
    if (this.#batch?.paramTypes !== paramTypes.join()) {
      const types = paramTypes.flatMap((oid) => arrayOidOf(oid) ?? []);
      const possible =
        !this.#batchRefused && types.length > 0 && types.length === paramTypes.length;
      this.#batch = possible
        ? { sql: batchSql(this.statement), types, paramTypes: paramTypes.join() }
        : undefined;
    }
    return used === undefined || used === this.#batch;
  }

  refuseBatches(): void {
    this.#batchRefused = true;
    this.#batch = undefined;
  }
}

/** One row for each lookup's values, joined to the author's query. */
function batchSql({ sql, parameters }: Statement<string>): string {
  const arrays = parameters.map((_, i) => `pg_catalog.unnest($${i + 1})`).join(", ");
  const names = parameters.map((_, i) => `actionrail_${i + 1}`).join(", ");
  const query = sql.replace(MARK, "actionrail_batch.actionrail_$1");
  return `SELECT actionrail_batch.actionrail_member, actionrail_rows.*
FROM ROWS FROM (${arrays}) WITH ORDINALITY AS actionrail_batch (${names}, actionrail_member)
CROSS JOIN LATERAL (SELECT * FROM (${query}) AS actionrail_query LIMIT ${MAX_ROWS + 1}) AS actionrail_rows`;
}

function arrayLiteral(values: readonly string[]): string {
  return `{"${values.map((value) => (/["\\]/.test(value) ? value.replace(/["\\]/g, "\\$&") : value)).join('","')}"}`;
}

/** Gives a reader of each member's rows. In a batch, a row starts with its member's number. */
export function rowReader(
  { paramTypes, fields = [], lists }: StepResult,
  members: number,
): (member: number, values: readonly string[]) => Row[] {
  const columns = fields.map(({ name, dataTypeID }) => ({ name, decode: decoderFor(dataTypeID) }));
  const byMember =
    members === 1 ? [lists] : Array.from({ length: members }, (): typeof lists => []);
  if (members > 1) for (const list of lists) byMember[Number(list[0]) - 1]?.push(list);
  return (member, values) => {
    if (!values.every((value, i) => isPlainSpelling(value, paramTypes[i] ?? 0))) {
      throw permanent("a value is not plainly of the type that its place in the query needs");
    }
    return toRows(columns, byMember[member] ?? [], members === 1 ? 0 : 1);
  };
}
