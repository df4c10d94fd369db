import { distance } from "fastest-levenshtein";

export type Severity = "error" | "warning";

/** What is wrong, and how to fix it. */
export type Wording = readonly [message: string, help?: string | undefined];

export interface Entry<Details extends unknown[]> {
  readonly severity: Severity;
  /** Why the compiler objects, for the reference page. */
  readonly about: string;
  /** Set where the line must not be printed, since logs would keep it. */
  readonly concealsLine?: boolean;
  readonly words: (...details: Details) => Wording;
}

const MAX_QUOTED_LENGTH = 60;
const MAX_LISTED = 8;
const MAX_COMPARED = 2_000;

export function error<Details extends unknown[]>(
  about: string,
  words: (...details: Details) => Wording,
): Entry<Details> {
  return { severity: "error", about, words };
}

export function warning<Details extends unknown[]>(
  about: string,
  words: (...details: Details) => Wording,
): Entry<Details> {
  return { severity: "warning", about, words };
}

export function quoted(text: string): string {
  return `\`${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text}\``;
}

/** The known name that `name` most likely misspells. */
export function nearest(name: string, known: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.slice(0, 100).toLowerCase().replace(/[-_ ]/g, "");
  let best: string | undefined;
  let least = Math.max(1, Math.floor(plain(name).length / 2.5)) + 1;
  let compared = 0;
  for (const candidate of known) {
    if (compared++ === MAX_COMPARED) break;
    const [a, b] = [plain(name), plain(candidate)];
    const swapped =
      a.length === b.length && Array.from(a).sort().join() === Array.from(b).sort().join();
    const edits = distance(a, b) - (swapped && a !== b ? 1 : 0);
    if (edits < least && candidate !== name) [best, least] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, known: Iterable<string>): string | undefined {
  const near = nearest(name, known);
  return near === undefined ? undefined : `Did you mean ${quoted(near)}?`;
}

/** A likely spelling, or else the choices if they are few. */
export function suggest(name: string, known: readonly string[]): string | undefined {
  return didYouMean(name, known) ?? (known.length <= MAX_LISTED ? chooseFrom(known) : undefined);
}

export function chooseFrom(known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  return `${known.length === 1 ? "The only one is" : "Choose from"} ${either(known.map(quoted))}.`;
}

/** `a, b or c` */
export function either(choices: readonly string[]): string {
  return [choices.slice(0, -1).join(", "), ...choices.slice(-1)].filter(Boolean).join(" or ");
}
