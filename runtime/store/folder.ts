import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const DEFAULT_FOLDER = ".actionrail";
export const DEFAULT_PATH = `${DEFAULT_FOLDER}/store.db`;

/** Makes the folder of a SQLite store. The default one keeps the store and its key out of git. */
export function makeFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  if (isNew && basename(folder) === DEFAULT_FOLDER)
    writeFileSync(join(folder, ".gitignore"), "*\n");
}
