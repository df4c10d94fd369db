import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/scratch.js";

export const read = (path) => readFileSync(join(root, path), "utf8");

/** The fenced blocks of a page, or those in one language. `index` is where each starts. */
export function blocksOf(page, wanted) {
  return [...page.matchAll(/^```(\w+)\n([^]*?)^```/gm)]
    .map(({ 1: language, 2: text, index }) => ({ language, text, index }))
    .filter(({ language }) => wanted === undefined || language === wanted);
}
