import type { Range } from "../grammar/ast.js";

export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A rule file's text, and the way from an offset in it to a line. */
export class SourceFile {
  #lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {}

  get #starts(): number[] {
    return (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (m) => m.index + 1)]);
  }

  /** Both numbers count from 1. */
  position(offset: number): Position {
    const starts = this.#starts;
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  /** The line around an offset, without its line break. */
  lineAt(offset: number): Range {
    const { line } = this.position(offset);
    const end = (this.#starts[line] ?? this.text.length + 1) - 1;
    return { start: this.#starts[line - 1] ?? 0, end: this.text[end - 1] === "\r" ? end - 1 : end };
  }
}
