// Addresses and paths for an example. Z3 takes many seconds to spell one, so it first picks from a
// few that are built from the rules' own texts, and is told what the real function makes of each.
import { posix } from "node:path";
import { domain, host, under } from "../../../../runtime/language/address.js";
import type { Problem, Sampled } from "./problem.js";
import { and, implies, is, or, type Term } from "./smt.js";

/** What follows the dot in `.pdf`, and in patterns such as `\.(pdf|csv)$`. */
const ENDING = /(?<=^\.|(?:\\\.|\[\.\])(?:\((?:\?:)?(?:\w+\|)*)?)\w[\w.-]*/g;
const NAME = /^[\w[][\w.:\]-]*$/;

interface Sample {
  readonly inputs: readonly string[];
  readonly result: string | boolean;
}

/** Call it once all terms are made. */
export function stateSamples(problem: Problem): void {
  const written = [...problem.literals.keys()];
  const termOf = (value: string | boolean): Term =>
    typeof value === "string" ? `(Text ${problem.text(value)})` : `(Flag ${value})`;
  for (const [value, call] of problem.sampled) {
    const holds = ({ inputs, result }: Sample): Term =>
      and(
        `(= ${value} ${termOf(result)})`,
        ...inputs.map((input, i) => `(= ${call.inputs[i]} ${termOf(input)})`),
      );
    const oneOf = (some: readonly Sample[]): Term =>
      implies(and(...call.inputs.map((input) => is("Text", input))), or(...some.map(holds)));
    const samples = samplesFor(call, written);
    problem.narrow(oneOf(samples));
    // Any word of the rules could be a host, as `localhost` is, but few are meant as one.
    if (call.operation !== "under")
      problem.plain.hosts.add(oneOf(samples.filter(({ result }) => String(result).includes("."))));
  }
  const samples = sampledTerms(problem);
  for (const [holds, { text, passes, spelled }] of problem.tests) {
    const isPassing = (): Term =>
      or(...[...problem.literals.keys()].filter(passes).map((one) => `(= ${text} ${termOf(one)})`));
    problem.narrow(`(= ${holds} ${samples.has(text) ? isPassing() : spelled()})`);
  }
}

/** The values that an example takes from samples. */
export function sampledTerms({ sampled }: Problem): Set<Term> {
  return new Set([...sampled].flatMap(([result, { inputs }]) => [result, ...inputs]));
}

function samplesFor({ operation, directory }: Sampled, written: readonly string[]): Sample[] {
  const endings = written.flatMap((one) => one.match(ENDING) ?? []);
  if (operation === "under") {
    const folders = [...written.filter((one) => one.startsWith("/")), "/other"];
    const files = ["file", ...endings.map((ending) => `file.${ending}`)];
    const paths = folders.flatMap((folder) => files.map((file) => posix.join(folder, file)));
    return (directory === undefined ? folders : [directory]).flatMap((folder) =>
      paths.flatMap((path) => tried(under, path, folder)),
    );
  }
  const names = [...written, ...[...endings, "example"].map((ending) => `other.${ending}`)];
  return names
    .filter((name) => NAME.test(name))
    .flatMap((name) =>
      operation === "host" ? tried(host, `https://${name}`) : tried(domain, `someone@${name}`),
    );
}

function tried<T extends string[]>(run: (...all: T) => string | boolean, ...inputs: T): Sample[] {
  try {
    return [{ inputs, result: run(...inputs) }];
  } catch {
    return [];
  }
}
