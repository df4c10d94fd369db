import { MAX_ROWS, permanent, type Row } from "../../source.js";
import { rowReader } from "../sql/rows.js";
import type { Statement } from "../sql/statement.js";
import { shiftedToUtc } from "../sql/time.js";
import { MARK } from "./dialect.js";
import type { Run, Step, StepResult } from "./transaction.js";
import { arrayOidOf, decoderFor, isPlainSpelling } from "./types.js";

const TEXT_OID = 25;
const TIMESTAMP_OID = 1114;

/** The statements that are written for one set of parameter types. */
interface Typed {
  /** The types as the server gave them, for the query as written. */
  readonly signature: string;
  readonly single: Run & { readonly types: readonly number[] };
  batch: Run | undefined;
}

/**
 * A statement, with what the server has told of it. Every execution has the query described again:
 * once a column's type has changed, a statement for the old type would compare in another way.
 */
export class Query {
  readonly sql: string;
  /** A setting that one lookup makes would reach the others in its transaction. */
  readonly changesSettings: boolean;
  /** Until then it runs alone, where it can delay nobody. */
  slowUntil = 0;
  runningAlone = 0;
  readonly #written: string;
  #typed: Typed | undefined;

  constructor(private readonly statement: Statement<string>) {
    this.sql = statement.sql.replace(MARK, "$$$1");
    this.#written = statement.writtenSql.replace(MARK, "$$$1");
    this.changesSettings = /set_config/i.test(this.sql);
  }

  get batchable(): boolean {
    return this.#typed?.batch !== undefined;
  }

  /** The values, with those in UTC that are known to be read as a `timestamp`. */
  inUtc(values: readonly string[]): string[] {
    const types = this.#typed?.single.types ?? [];
    return values.map((value, i) => (types[i] === TIMESTAMP_OID && shiftedToUtc(value)) || value);
  }

  stepFor(members: readonly (readonly string[])[]): Step {
    const [describe, [first = []]] = [this.#written, members];
    if (members.length === 1)
      return { describe, run: this.#typed?.single ?? { sql: this.sql }, values: first };
    const columns = first.map((_, i) => arrayLiteral(members.map((values) => values[i] as string)));
    return { describe, run: this.#typed?.batch as Run, values: columns, unlimited: true };
  }

  /** Notes the parameters' types. False if the step was written for others. */
  learn({ run }: Step, { paramTypes }: StepResult): boolean {
    if (this.#typed?.signature !== paramTypes.join()) {
      const described = paramTypes.values();
      const types = this.statement.parameters.map(({ added }) =>
        added ? TEXT_OID : (described.next().value ?? 0),
      );
      const arrays = types.flatMap((oid) => arrayOidOf(oid) ?? []);
      const batchable = arrays.length > 0 && arrays.length === types.length;
      const batch = batchable ? typedRun(batchSql(this.statement), arrays) : undefined;
      this.#typed = { signature: paramTypes.join(), single: typedRun(this.sql, types), batch };
    }
    return run?.types === undefined || run === this.#typed.single || run === this.#typed.batch;
  }

  refuseBatches(): void {
    if (this.#typed) this.#typed.batch = undefined;
  }

  /** Gives a reader of each member's rows. In a batch, a row starts with its member's number. */
  reader(
    { fields = [], lists }: StepResult,
    members: number,
  ): (member: number, values: readonly string[]) => Row[] {
    const types = this.#typed?.single.types ?? [];
    const read = rowReader(
      fields.map(({ name, dataTypeID }) => ({ name, decode: decoderFor(dataTypeID) })),
      members === 1 ? 0 : 1,
    );
    const byMember =
      members === 1 ? [lists] : Array.from({ length: members }, (): typeof lists => []);
    if (members > 1) for (const list of lists) byMember[Number(list[0]) - 1]?.push(list);
    return (member, values) => {
      if (!values.every((value, i) => isPlainSpelling(value, types[i] ?? 0))) {
        throw permanent("a value is not plainly of the type that its place in the query needs");
      }
      return read(byMember[member] ?? []);
    };
  }
}

function typedRun(sql: string, types: readonly number[]): Typed["single"] {
  return { sql, types, key: `${types.join()} ${sql}` };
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
