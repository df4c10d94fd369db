import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { makeFolder } from "./folder.js";

export function givenSecret(secret: string | undefined): string | undefined {
  const given = secret ?? process.env["ACTIONRAIL_SECRET"];
  if (given === "") throw new TypeError("The store's secret is empty.");
  if (given !== undefined && typeof given !== "string")
    throw new TypeError("The store's `secret` must be text.");
  return given;
}

/** The secret in a private file, which the first process to come makes. */
export function secretInFile(path: string): string {
  if (!existsSync(path)) {
    makeFolder(dirname(path));
    // By a link, which fails if the file is there, so that nobody reads half a secret or replaces one.
    const draft = `${path}.${randomUUID()}`;
    writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    } finally {
      rmSync(draft);
    }
  }
  const secret = readFileSync(path, "utf8").trim();
  if (secret === "") throw new TypeError(`The store's key file is empty: ${path}`);
  return secret;
}
