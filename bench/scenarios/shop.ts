// The job of every grounded scenario: three keyed lookups, each of which must find the caller's record.
import { seededRandom, type Round } from "../scenario.js";

const RECORDS = 5_000;
const ROUND_MS = 300;

export const tables = ["orders", "methods", "addresses"].map((name) => ({
  name,
  rows: Array.from({ length: RECORDS }, (_, i) => ({
    id: `${name}-${i}`,
    owner: `user-${i % 100}`,
  })),
}));

export const shopSql = tables
  .map(({ name, rows }) => {
    const values = rows.map(({ id, owner }) => `('${id}', '${owner}')`).join();
    return `CREATE TABLE ${name} (id VARCHAR(40) PRIMARY KEY, owner VARCHAR(40)); INSERT INTO ${name} VALUES ${values};`;
  })
  .join("\n");

export function shopRules(lookup: (table: string) => object): object {
  const rule = (table: string): object => ({
    ground: {
      checks: [{ source: "db", ...lookup(table), match: [{ column: "owner", ctx: "user" }] }],
    },
  });
  return {
    tools: { pay: { args: Object.fromEntries(tables.map(({ name }) => [name, rule(name)])) } },
  };
}

export type Guard = (
  args: Readonly<Record<string, string>>,
  user: string,
) => boolean | Promise<boolean>;

export type Find = (
  table: string,
  id: string,
) => PromiseLike<readonly unknown[]> | readonly unknown[];

function owned(rows: readonly unknown[], user: string): boolean {
  return rows.length > 0 && rows.every((row) => (row as { owner: string }).owner === user);
}

/** A handwritten guard that asks all three at once. */
export function together(find: Find): Guard {
  return async (args, user) => {
    const found = await Promise.all(
      tables.map(({ name }) => Promise.resolve(find(name, args[name] as string))),
    );
    return found.every((rows) => owned(rows, user));
  };
}

export function inSequence(find: Find): Guard {
  return async (args, user) => {
    let allowed = true;
    for (const { name } of tables)
      allowed = owned(await find(name, args[name] as string), user) && allowed;
    return allowed;
  };
}

/** Wall-clock time for each decision, with this many callers that each wait for their last one. */
export function underLoad(callers: number, guard: Guard): Round {
  const random = seededRandom();
  return async () => {
    const started = performance.now();
    let decided = 0;
    const caller = async (): Promise<void> => {
      for (; performance.now() - started < ROUND_MS; decided++) {
        const [record, foreign] = [random(RECORDS), random(10) === 0];
        const args = {
          orders: `orders-${record}`,
          methods: `methods-${record + Number(foreign)}`,
          addresses: `addresses-${record}`,
        };
        if ((await guard(args, `user-${record % 100}`)) === foreign)
          throw new Error("Wrong answer.");
      }
    };
    await Promise.all(Array.from({ length: callers }, caller));
    return ((performance.now() - started) * 1e6) / decided;
  };
}
