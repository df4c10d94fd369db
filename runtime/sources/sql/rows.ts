import type { Readable } from "node:stream";
import {
  MAX_ANSWER_BYTES,
  MAX_ROWS,
  permanent,
  tooManyBytes,
  tooManyRows,
  type Row,
} from "../../source.js";
import { parseNumber, type Num } from "../../values/number.js";

/** An answer within the limit, with its framing. */
const MAX_WIRE_BYTES = 2 * MAX_ANSWER_BYTES;

export interface Column<Stored = unknown> {
  readonly name: string;
  readonly decode: (stored: Stored) => unknown;
}

/**
 * Gives a reader of one answer's rows, which passes over the first `skip` values of each. Drivers
 * give us lists, as their own objects drop a repeated column without a word.
 */
export function rowReader<Stored>(
  columns: readonly Column<Stored>[],
  skip = 0,
): (lists: readonly (readonly (Stored | null)[])[]) => Row[] {
  const names = new Set(columns.map(({ name }) => name));
  const inherits = !names.has("__proto__");
  return (lists) => {
    if (columns.length === 0) throw permanent("the query selects no column");
    if (names.size < columns.length) throw permanent("the query selects two columns of one name");
    if (lists.length > MAX_ROWS) throw tooManyRows();
    let bytes = 0;
    return lists.map((list) => {
      const row: Record<string, unknown> = inherits ? {} : (Object.create(null) as Row);
      for (let i = 0; i < columns.length; i++) {
        const { name, decode } = columns[i] as Column<Stored>;
        const stored = list[i + skip] ?? null;
        if ((bytes += sizeOf(stored)) > MAX_ANSWER_BYTES) throw tooManyBytes();
        row[name] = stored === null ? null : decode(stored);
      }
      return row;
    });
  };
}

export function sizeOf(stored: unknown): number {
  return typeof stored === "string" || stored instanceof Uint8Array ? Buffer.byteLength(stored) : 8;
}

/** NaN, which fails only the rules that read it, stands for what is no finite number. */
export function decodeNumber(stored: unknown): Num {
  const small = typeof stored === "number" && Math.abs(stored) <= Number.MAX_SAFE_INTEGER;
  return small ? stored : (parseNumber(String(stored)) ?? NaN);
}

/** Counts bytes as they arrive, since a driver holds one huge row whole before it shows it. */
export function meter(stream: Readable, onOverflow: () => void): () => void {
  let bytes = 0;
  const count = (chunk: Buffer): void => {
    if ((bytes += chunk.length) > MAX_WIRE_BYTES) onOverflow();
  };
  stream.on("data", count);
  return () => stream.off("data", count);
}
