import type { Role } from "../runtime/store/tokens.js";
import { visible } from "../runtime/visible.js";
import { withExistingStore, withStore } from "./open-store.js";
import { UsageError } from "./usage-error.js";

export interface TokensOptions {
  readonly store?: string;
  readonly role: Role;
}

export function createToken(name: string, { store: url, role }: TokensOptions): Promise<number> {
  if (!/^\S(?:.{0,98}\S)?$/.test(name) || visible(name) !== name)
    throw new UsageError("a name has 1 to 100 visible characters");
  return withStore(url, async ({ tokens }) => {
    const token = await tokens.create({ name, role });
    if (token) console.log(token);
    else console.error(`error: ${name} has a token. Revoke it first.`);
    return token ? 0 : 1;
  });
}

export function listTokens({ store: url }: TokensOptions): Promise<number> {
  return withExistingStore(url, async ({ tokens }) => {
    const lines = (await tokens.list()).map(
      ({ name, role, createdAt }) =>
        `${role.padEnd(10)}${createdAt.toISOString().slice(0, 10)}  ${name}`,
    );
    console.log(lines.join("\n") || "Nobody has a token.");
    return 0;
  });
}

export function revokeToken(name: string, { store: url }: TokensOptions): Promise<number> {
  return withExistingStore(url, async ({ tokens }) => {
    const existed = await tokens.revoke(name);
    if (existed) console.log(`The token of ${name} is revoked.`);
    else console.error(`error: ${name} has no token.`);
    return existed ? 0 : 1;
  });
}
