import { join } from "node:path";
import { folderWith } from "../support/scratch.js";

/** Imports a generated module from a file, as an application does. */
export function importModule(source) {
  return import(join(folderWith({ "rules.ts": source }), "rules.ts"));
}
