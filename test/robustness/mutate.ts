import * as fc from "fast-check";

const SPLINTERS = [
  ..."()[]{}\"'`\\!?:;,.#&*|<>=%$@-+/ \t\r\n\0\u2028\u202e\ud800😀é",
  ...["[]", "{}", "null", "true", "<<: ", "&a ", "*a", "- ", ": ", "? ", "---\n", "!!", "|\n"],
  ...["--", "/*", "*/", "//", "$$", "%(", ")s", '"""', "\\u", "1e999", "-0", "0.1", "__proto__"],
  ...["args", "ctx", "value", "index", "row", "rows", "now", "has", "size", "dyn", "in", "not"],
];

const pick = (list, n) => list[n % list.length];
const kindOf = (token) => (/^\w/.test(token) ? "word" : /^\s/.test(token) ? "space" : "mark");
const tokensOf = (text) => text.match(/\w+|\s+|[<>=!]=|&&|\|\||[^]/g) ?? [""];

function changing(split, separator, change) {
  return (text, at, choice) => {
    const parts = split(text);
    const i = at % parts.length;
    return parts.with(i, change(parts[i], choice, parts)).join(separator);
  };
}

const token = (change) => changing(tokensOf, "", change);
const line = (change) => changing((text) => text.split("\n"), "\n", change);

// A token of the same kind often leaves the text well-formed, and so reaches the later phases.
const swap = token((old, choice, all) =>
  pick(
    all.filter((one) => kindOf(one) === kindOf(old)),
    choice,
  ),
);

const EDITS = [
  swap,
  swap,
  swap,
  token(() => ""),
  token((_, choice) => pick(SPLINTERS, choice)),
  token((old, choice) => old + pick(SPLINTERS, choice)),
  line(() => ""),
  line((old, choice) => (choice % 2 ? `  ${old}` : old.slice(2))),
  line((old, choice, all) => `${old}\n${pick(all, choice)}`),
  (text, at) => text.slice(0, at % (text.length + 1)),
];

/** The same mutants on every run. FUZZ_SEED picks others, and FUZZ_SCALE multiplies their number. */
export async function mutantsOf(texts, count) {
  const number = fc.noBias(fc.nat());
  const edits = fc.array(fc.tuple(number, number, number), { minLength: 1, maxLength: 2 });
  const { FUZZ_SEED = 1, FUZZ_SCALE = 1 } = process.env;
  const settings = { seed: Number(FUZZ_SEED), numRuns: count * Number(FUZZ_SCALE) };
  return (await fc.sample(fc.tuple(number, edits), settings)).map(([original, steps]) =>
    steps.reduce(
      (text, [edit, at, choice]) => pick(EDITS, edit)(text, at, choice),
      pick(texts, original),
    ),
  );
}
