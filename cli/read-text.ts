import { readFileSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { MAX_FILE_BYTES } from "../compiler/read/yaml.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A file's text, without a byte-order mark. Throws an error whose message says why not. */
export function readText(path: string): string {
  let bytes;
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error("it is over the limit of 10 MB");
    bytes = readFileSync(path);
  } catch (cause) {
    throw new Error(describeFileError(cause), { cause });
  }
  try {
    return utf8.decode(bytes);
  } catch (cause) {
    throw new Error("it is not UTF-8 text", { cause });
  }
}

export function describeFileError(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
