import { scalarText } from "../../values/bind.js";
import type { SqlDialect } from "../sql/statement.js";

/** division_by_zero */
export const PROBE_CODE = "22012";

const KEY_TYPES = String.raw`^(text|character|character varying|name|smallint|integer|bigint|uuid|(.*[.])?citext)$`;

/** No query can hold NUL, so it can mark the parameters until it is known how they are passed. */
export const MARK = /\0(\d+)\0/g;

/** Every value is sent as text, for the server to read as the type that its place needs. */
export const dialect: SqlDialect<string> = {
  name: "postgres",
  maxParameters: 65_535,
  classOf: () => "v",
  mark: (number) => `\0${number}\0`,
  value: ({ bind }) => bind(scalarText),
  key({ column, operands, written }, form) {
    const matched = written();
    const spellings = operands.map(({ bind }) => `${bind(scalarText)}::text`).join(", ");
    // COALESCE gives a domain's base type.
    const otherType = `pg_typeof(COALESCE(${column}, NULL))::text !~ '${KEY_TYPES}'`;
    const asStored = `(${column}::text COLLATE "C" IN (${spellings}) OR ${otherType})`;
    if (form === "exact") return `${matched} AND ${asStored}`;
    // IS NOT NULL leaves the planner's estimate of the rows, and so its plan, as it was.
    return `${matched} AND 1 / CASE WHEN ${matched} AND NOT ${asStored} THEN 0 ELSE 1 END IS NOT NULL`;
  },
};
