// Named sign-ins to the Console.
import { createHash, randomBytes } from "node:crypto";
import type { Tables } from "./schema.js";
import type { Session } from "./session.js";

export type Role = Tables["actionrail_tokens"]["role"];

export interface Holder {
  readonly name: string;
  readonly role: Role;
}

export function newToken(): string {
  return `ar_${randomBytes(32).toString("base64url")}`;
}

export function hashOfToken(token: string): string {
  return createHash("sha256").update(token).digest("base64url");
}

export class Tokens {
  constructor(private readonly session: Session) {}

  /** The token, which cannot be read again. Undefined if the name is taken. */
  async create({ name, role }: Holder): Promise<string | undefined> {
    const token = newToken();
    const { numInsertedOrUpdatedRows } = await this.session.transact([], (db) =>
      db
        .insertInto("actionrail_tokens")
        .values({ name, role, hash: hashOfToken(token), created_at: Date.now() })
        .onConflict((conflict) => conflict.doNothing())
        .executeTakeFirst(),
    );
    return numInsertedOrUpdatedRows ? token : undefined;
  }

  holderOf(token: string): Promise<Holder | undefined> {
    return this.session.read((db) =>
      db
        .selectFrom("actionrail_tokens")
        .select(["name", "role"])
        .where("hash", "=", hashOfToken(token))
        .executeTakeFirst(),
    );
  }

  async list(): Promise<(Holder & { readonly createdAt: Date })[]> {
    const rows = await this.session.read((db) =>
      db.selectFrom("actionrail_tokens").selectAll().orderBy("name").execute(),
    );
    return rows.map(({ name, role, created_at }) => ({
      name,
      role,
      createdAt: new Date(created_at),
    }));
  }

  /** False if there is none of this name. */
  async revoke(name: string): Promise<boolean> {
    const { numDeletedRows } = await this.session.transact([], (db) =>
      db.deleteFrom("actionrail_tokens").where("name", "=", name).executeTakeFirst(),
    );
    return numDeletedRows > 0;
  }
}
