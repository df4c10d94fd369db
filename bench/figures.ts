import { cpus } from "node:os";

export const machine = `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}
