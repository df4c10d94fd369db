import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { closingRail } from "../support/executing.js";
import { cli, startCli } from "../support/scratch.js";

export const MARKER = "MARKER-51c2";
export const HOSTILE =
  '=1+1;@SUM(A1) <img src=x onerror="alert(1)"> <!channel> \u202egnp.exe\u200b\n"x"';

const rules = {
  tools: {
    refund: {
      args: {
        amount: { policy: ["amount <= 200", { expr: "amount > 0", on_fail: "block" }] },
        account: { optional: true, policy: false },
        order_id: {
          ground: { checks: [{ source: "orders", match: [{ column: "owner", ctx: "user" }] }] },
        },
      },
      write: { preview: "{memo}: refund {amount} on {order_id}", report_args: ["amount", "memo"] },
    },
  },
};

/** The built command on a free port. */
export async function startConsole(place, flags = [], env = {}) {
  const storeFlags = ["--store", place.spec.url ?? place.spec.path];
  const child = startCli(["console", "--port", "0", ...storeFlags, ...flags], { env });
  let link;
  for await (const line of createInterface(child.stdout))
    if ((link = /http\S+/.exec(line)?.[0])) break;
  const { origin, searchParams } = new URL(link);
  const ask = (path, { token = searchParams.get("token"), body, ...init } = {}) =>
    fetch(origin + path, {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      redirect: "manual",
      ...init,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        "content-type": "application/json",
        ...init.headers,
      },
    });
  return {
    link,
    origin,
    ask,
    json: async (...request) => (await ask(...request)).json(),
    tokens: (...args) => cli(["tokens", ...args, ...storeFlags]),
    stop: async () => (child.kill(), (await once(child, "exit"))[0]),
  };
}

/** An agent whose context, rows and order ids must never leave it. */
export async function startAgent(place, options) {
  const sources = { orders: () => [{ owner: MARKER }] };
  const rail = await closingRail(rules, {
    agent: "support",
    sources,
    store: place.open(),
    ...options,
  });
  const [effects, leaving] = [[], new AbortController()];
  onTestFinished(() => leaving.abort());
  const refund = (amount, { memo = "Damaged", account, ...waiting } = {}) =>
    rail.execute(
      "refund",
      { amount, memo, account, order_id: MARKER },
      { user: MARKER },
      () => void effects.push(amount),
      {
        signal: leaving.signal,
        ...waiting,
      },
    );
  return { rail, refund, effects };
}
