// Names and descriptions come from a tool's author, and reach a starter file only through here.
import { visibleJson } from "../../../runtime/visible.js";

const MAX_IMPLICIT_KEY = 1000;

export function isWord(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text);
}

/** Bare where YAML cannot take it for anything but this text. Otherwise JSON, which is also YAML. */
export function scalar(text: string): string {
  const bare = /^[A-Za-z_](?:[\w.()<=>[\] /]*[\w)\]])?$/.test(text);
  return bare && !/^(?:true|false|null)$/i.test(text) ? text : visibleJson(text);
}

/** A key with the lines under it. */
export function entry(key: string, lines: readonly string[]): string[] {
  const text = scalar(key);
  return [
    ...(text.length > MAX_IMPLICIT_KEY ? [`? ${text}`, ":"] : [`${text}:`]),
    ...indented(lines),
  ];
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
