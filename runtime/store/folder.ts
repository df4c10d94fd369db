import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Makes the folder of a SQLite store. The default one keeps the store and its key out of git. */
export function makeFolder(folder: string): void {
  const isNew = mkdirSync(folder, { recursive: true }) !== undefined;
  if (isNew && basename(folder) === ".actionrail") writeFileSync(join(folder, ".gitignore"), "*\n");
}
