import type { Node, Range } from "./ast.js";
import { parse, SyntaxError as GrammarError } from "./expression.generated.js";

export const MAX_DEPTH = 200;

export type Parsed =
  | { readonly status: "parsed"; readonly node: Node; readonly comments: readonly Range[] }
  | { readonly status: "invalid"; readonly message: string; readonly at: Range }
  | { readonly status: "too deep" };

interface Failure {
  readonly message: string;
  readonly expected: readonly { readonly text?: string; readonly description?: string }[] | null;
  readonly location: Record<"start" | "end", { readonly offset: number }>;
}

export function parseExpression(text: string): Parsed {
  const comments = new Map<number, Range>();
  const options = {
    maxDepth: MAX_DEPTH,
    onComment: (comment: Range) => comments.set(comment.start, comment),
    tooDeep: () => {
      throw new RangeError();
    },
  };
  try {
    return {
      status: "parsed",
      node: parse(text, options) as Node,
      comments: [...comments.values()],
    };
  } catch (error) {
    // Depth is counted on the way back up, so far deeper input exhausts the stack first.
    if (error instanceof RangeError) return { status: "too deep" };
    if (!(error instanceof GrammarError)) throw error;
    const failure = error as unknown as Failure;
    const at = { start: failure.location.start.offset, end: failure.location.end.offset };
    return { status: "invalid", message: describe(failure, text), at };
  }
}

function describe({ message, expected, location }: Failure, text: string): string {
  if (expected === null) return message;
  const wanted = new Set(
    expected.flatMap(
      (one) => one.description ?? (one.text && one.text !== "?" ? `\`${one.text}\`` : []),
    ),
  );
  wanted.delete("whitespace");
  const next = /^(?:\w{1,30}|.)/su.exec(text.slice(location.start.offset))?.[0];
  const found = next === undefined ? "the expression ends" : `found ${legible(next)}`;
  return `Expected ${[...wanted].join(" or ")}, but ${found}.`;
}

/** Text pasted from a page can hold characters that look like a plain space, or like nothing. */
function legible(text: string): string {
  if (text === "\u00a0") return "a no-break space";
  if (!/^(?! )[\p{Z}\p{Cf}]$/u.test(text)) return `\`${text}\``;
  const code = (text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return `the invisible character U+${code}`;
}
