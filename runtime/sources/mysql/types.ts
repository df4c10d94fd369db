import mysql, { type FieldPacket } from "mysql2";
import { parse as parseJson } from "../../language/json.js";
import type { ColumnKind } from "../../inspection.js";
import { decodeNumber, type Column } from "../sql/rows.js";

const { Types } = mysql;

const NUMBERS = [
  Types.TINY,
  Types.SHORT,
  Types.INT24,
  Types.LONG,
  Types.LONGLONG,
  Types.YEAR,
  Types.DOUBLE,
  Types.DECIMAL,
  Types.NEWDECIMAL,
];
const TIMES = [Types.DATE, Types.DATETIME, Types.TIMESTAMP];
const TEXTS = [Types.VARCHAR, Types.VAR_STRING, Types.STRING];

export function toColumn({ name, columnType = 0 }: FieldPacket): Column {
  if (NUMBERS.includes(columnType)) return { name, decode: decodeNumber };
  if (columnType === Types.FLOAT) return { name, decode: decodeFloat };
  if (columnType === Types.BIT) return { name, decode: decodeBits };
  if (columnType === Types.JSON) return { name, decode: (stored) => parseJson(String(stored)) };
  return { name, decode: (stored) => stored };
}

export function kindOf({ columnType = 0 }: FieldPacket): ColumnKind {
  if ([...NUMBERS, Types.FLOAT, Types.BIT].includes(columnType)) return "number";
  if (TIMES.includes(columnType)) return "time";
  return TEXTS.includes(columnType) ? "text" : "other";
}

/** The shortest decimal that is this 32-bit float: 0.1, not 0.10000000149. */
function decodeFloat(stored: unknown): unknown {
  const float = stored as number;
  let digits = 1;
  while (digits < 9 && Math.fround(Number(float.toPrecision(digits))) !== float) digits++;
  return decodeNumber(float.toPrecision(digits));
}

function decodeBits(stored: unknown): unknown {
  return decodeNumber(BigInt(`0x0${(stored as Buffer).toString("hex")}`));
}
