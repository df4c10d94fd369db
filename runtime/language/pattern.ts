import { RE2JS } from "re2js";

export interface Pattern {
  /** Whether the pattern is found anywhere in the text. It takes linear time. */
  test(text: string): boolean;
}

export function compile(source: string): Pattern {
  return RE2JS.compile(source);
}
