export { read } from "../support/scratch.js";

/** The fenced blocks of a page, or those in one language. `index` is where each starts. */
export function blocksOf(page, wanted) {
  return [...page.matchAll(/^```(\w+)\n([^]*?)^```/gm)]
    .map(({ 1: language, 2: text, index }) => ({ language, text, index }))
    .filter(({ language }) => wanted === undefined || language === wanted);
}
