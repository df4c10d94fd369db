// A run of Activity as columns, about ten bytes a call. No index serves every mix of filters, and
// totals by agent, tool and hour are nearly as many as the calls; a million of these scan in milliseconds.
import type { Db, Tables } from "../schema.js";

/** Segment n has the calls whose `seq` is from n times this. It is part of the store's format. */
export const SEGMENT_SIZE = 4_096;

const COLUMN_TYPES = [Uint8Array, Uint16Array, Uint32Array, Float64Array] as const;
type Column = Uint8Array | Uint16Array | Uint32Array | Float64Array;

export type PackedSegment = Tables["actionrail_segments"];

/** A call's place in each column is its `seq` less `start`. */
export interface Segment {
  readonly start: number;
  readonly firstAt: number;
  readonly lastAt: number;
  readonly agentNames: readonly string[];
  readonly toolNames: readonly string[];
  readonly traits: Column;
  readonly agents: Column;
  readonly tools: Column;
  /** From `firstAt`. */
  readonly times: Column;
}

export function segmentOf(seq: number): number {
  return Math.floor(seq / SEGMENT_SIZE);
}

/** From the rows that Activity has now. Undefined if there are none. */
export async function pack(db: Db, number: number): Promise<PackedSegment | undefined> {
  const start = number * SEGMENT_SIZE;
  const rows = await db
    .selectFrom("actionrail_activity")
    .select(["seq", "at", "agent", "tool", "traits"])
    .where("seq", ">=", start)
    .where("seq", "<", start + SEGMENT_SIZE)
    .execute();
  if (rows.length === 0) return undefined;
  const times = rows.map(({ at }) => at);
  const first_at = Math.min(...times);
  const [agents, tools] = [new Map<string, number>(), new Map<string, number>()];
  const column = (valueOf: (row: (typeof rows)[number]) => number): string => {
    const values = new Array<number>(SEGMENT_SIZE).fill(0);
    for (const row of rows) values[row.seq - start] = valueOf(row);
    return encode(values);
  };
  const columns = [
    column((row) => row.traits),
    column((row) => numbered(agents, row.agent)),
    column((row) => numbered(tools, row.tool)),
    column((row) => row.at - first_at),
  ];
  return {
    number,
    calls: rows.length,
    first_at,
    last_at: Math.max(...times),
    names: JSON.stringify([[...agents.keys()], [...tools.keys()]]),
    columns: columns.join(" "),
  };
}

export function unpack({ number, first_at, last_at, names, columns }: PackedSegment): Segment {
  const [agentNames, toolNames] = JSON.parse(names) as [string[], string[]];
  const [traits, agents, tools, times] = columns.split(" ").map(decode);
  const bounds = { start: number * SEGMENT_SIZE, firstAt: first_at, lastAt: last_at };
  return { ...bounds, agentNames, toolNames, traits, agents, tools, times } as Segment;
}

/** The name's number, which is the next one if the name is new. */
export function numbered(numbers: Map<string, number>, name: string): number {
  const known = numbers.get(name);
  if (known !== undefined) return known;
  return numbers.set(name, numbers.size).size - 1;
}

/** In the narrowest type that holds every value. */
function encode(values: readonly number[]): string {
  const largest = Math.max(...values);
  const Type = COLUMN_TYPES.find((one) => largest < 256 ** one.BYTES_PER_ELEMENT) ?? Float64Array;
  return Buffer.from(new Type(values).buffer).toString("base64");
}

function decode(text: string): Column {
  const buffer = new ArrayBuffer(Buffer.byteLength(text, "base64"));
  Buffer.from(buffer).write(text, "base64");
  const width = buffer.byteLength / SEGMENT_SIZE;
  const Type = COLUMN_TYPES.find((one) => one.BYTES_PER_ELEMENT === width) ?? Float64Array;
  return new Type(buffer);
}
