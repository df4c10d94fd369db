// The lines that may hold a credential. They are told from the text alone, since the file may not
// parse. A doubt costs only an excerpt, so it counts as a credential.
import { namesCredential } from "../read/credentials.js";
import { RULE_KEYS, TYPE_NAMES } from "../read/rules-schema.js";
import { ADAPTERS, PLAIN_SETTINGS } from "../read/sources-schema.js";
import type { SourceFile } from "../source-file.js";
import { nearest } from "./entry.js";

/** `${env:NAME}`, `${NAME}`, or a placeholder in quotes. */
const REFERENCE = /(?:(?:Bearer|Basic|Token) )?\$\{(?:env:)?\w+\}|(["'])\{[\w.[\]-]+\}\1/g;
const LOGIN = /(?::\/\/|\b(?:url|endpoint)["']?: (?![ "']*\w+:\/\/))((?:(?!:[/ ])[^@]){0,4096})@/g;
/** A password whose `@` is lost, or on the next line. */
const NO_PORT = /:\/\/[\w.$-]*:(?![\d$]*(?:[\s/?"',}@]|$))/;
const PARAMETER = /[?&;\s"']([\w-]+)=(?![=:?{$]|%\()/g;
const KEY = /(?:^[\s#-]*|[{,]\s*)["']?(\w[\w-]*)["']?\s*:/g;
const SETTING = /^["']?([\w<.-]+)["']?:(?:\s+(.*))?$/s;
/** A comment that sets nothing. In `password: #abc` it is the value. */
const REMARK = /(?:\s# |(?<=\}["']?)\s+#)[^:=#]*$/;
const ADAPTER = new RegExp(String.raw`\badapter["']?:\s*["']?(?:${ADAPTERS.join("|")})`);
/** After a key: a type, or else the first key of a map. */
const DECLARATION = new RegExp(
  String.raw`[ "']*(?:${TYPE_NAMES.join("|")})["']?\s*?(?:[,}]|# |$)|(?: +&\S+)?(?:\s+#.*$){0,20}(?:\s*\{\s*|\s*\n( +))["']?(\w+|<<)["']?:`,
  "my",
);

/** A line, and what it makes of the lines that are indented under it. */
interface Parent {
  readonly indent: number;
  readonly holdsSettings: boolean;
  readonly isLet: boolean;
}

const known = new WeakMap<SourceFile, ReadonlySet<number>>();

export function isOnSecretLine(file: SourceFile, offset: number): boolean {
  const lines = known.getOrInsertComputed(file, ({ text }) =>
    secretLines(text, aliasedSecrets(text)),
  );
  return lines.has(file.lineAt(offset).start);
}

/** Whether a URL in the text has a login or a key that is written out. */
export function holdsSecretUrl(written: string): boolean {
  const text = written.replace(REFERENCE, "$");
  return (
    NO_PORT.test(text) ||
    text.matchAll(LOGIN).some(([, login = ""]) => !/^(?:[^:]*:)?\$:?$/.test(login)) ||
    text.matchAll(PARAMETER).some(([, name = ""]) => namesCredential(name))
  );
}

/** The anchors whose aliases stand where a credential does. */
function aliasedSecrets(text: string): Set<string> {
  const uses = [...text.matchAll(/(?<![\w-])([\w-]+)["']?: +\*([\w-]+)/g)];
  return new Set(
    uses.filter(([, key = ""]) => leadsToSettings(key)).map(([, , name = ""]) => name),
  );
}

/** By the offsets at which they start. */
function secretLines(text: string, anchors: ReadonlySet<string>): Set<number> {
  const secret = new Set<number>();
  const parents: Parent[] = [];
  for (const { 0: line, index: start } of text.matchAll(/[^\n]+/g)) {
    // Any other line continues what is above it, however it is indented.
    const startsEntry = /^\s*(?:- |[^\s#].*:(?:\s|$))/.test(line);
    const indent = line.search(/\S/);
    while (startsEntry && (parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
    const parent = parents.at(-1);
    const from = parent?.holdsSettings ? 0 : settingsStart(text, start, line, parent, anchors);
    if (holdsSecretUrl(line) || (from >= 0 && !isPlain(line.slice(from)))) secret.add(start);
    if (startsEntry) {
      // What stands beside an `adapter` is a Source, wherever the map is.
      const reach = !parent?.holdsSettings && /^\s+adapter:/.test(line) ? 1 : 0;
      parents.push({
        indent: indent - reach,
        holdsSettings: from >= 0,
        isLet: /^\s*let:/.test(line),
      });
    }
  }
  return secret;
}

/** Where in the line a Source's settings or a credential begin, or -1. */
function settingsStart(
  text: string,
  start: number,
  line: string,
  parent: Parent | undefined,
  anchors: ReadonlySet<string>,
): number {
  if (ADAPTER.test(line)) return 0;
  const indent = line.search(/[^\s-]/);
  for (const { 0: found, 1: name = "", index } of line.matchAll(/&([\w-]+)/g))
    if (anchors.has(name) && !declaresRule(text, start + index + found.length, indent)) return 0;
  for (const { 0: found, 1: key = "", index } of line.matchAll(KEY)) {
    const namesLet = index === 0 ? parent?.isLet : line.endsWith("let: ", index);
    if (
      leadsToSettings(key) &&
      !namesLet &&
      !declaresRule(text, start + index + found.length, indent)
    )
      return index;
  }
  return -1;
}

function leadsToSettings(key: string): boolean {
  return key === "sources" || key === "headers" || namesCredential(key);
}

/** A tool, an argument, a check or a context key may have `token` in its name too. */
function declaresRule(text: string, afterKey: number, indent: number): boolean {
  DECLARATION.lastIndex = afterKey;
  const found = DECLARATION.exec(text);
  const [, nextIndent, key] = found ?? [];
  if (key === undefined) return found !== null;
  const isInside = nextIndent === undefined || nextIndent.length > indent;
  return isInside && (key === "<<" || resembles(key, RULE_KEYS));
}

/** Among settings, only what is known to be harmless is: a misspelt `pasword` holds one too. */
function isPlain(settings: string): boolean {
  const code = settings.replace(REMARK, "").replace(REFERENCE, "");
  return code.split(/[,{}[\]]|\s# /).every((entry) => {
    const [, key, value = ""] = SETTING.exec(entry.trim()) ?? [];
    if (key === undefined) return /^[\s"']*$/.test(entry);
    return /^[\s"']*$/.test(value) || (!namesCredential(key) && resembles(key, PLAIN_SETTINGS));
  });
}

function resembles(key: string, keys: readonly string[]): boolean {
  return keys.includes(key) || nearest(key, keys) !== undefined;
}
