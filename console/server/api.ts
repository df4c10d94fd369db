import { Readable } from "node:stream";
import { Hono } from "hono";
import { z } from "zod";
import { starterRule } from "../../compiler/analyze/starter/starter-rule.js";
import type { SqlStore } from "../../runtime/store/index.js";
import { REASON_CODES } from "../reason-words.js";
import { exportFormats } from "./export.js";
import type { SignedIn } from "./sign-in.js";
import { valid } from "./valid.js";

/** PostgreSQL refuses NUL, and no store keeps half of a surrogate pair. */
const name = z
  .string()
  .min(1)
  .max(200)
  .regex(/^[^\0\p{Cs}]*$/u, "it has a character that cannot be stored");
const time = z.iso.datetime({ offset: true }).transform(Date.parse);
const whole = z
  .string()
  .regex(/^\d{1,15}$/, "it must be a whole number")
  .transform(Number);

const filter = z
  .strictObject({
    agent: name,
    tool: name,
    outcome: z.enum(["allow", "hold", "block"]),
    reason: z.enum(REASON_CODES),
    mode: z.enum(["enforce", "monitor"]),
    from: time,
    to: time,
  })
  .partial();
const page = filter.extend({
  before: whole.optional(),
  limit: whole.pipe(z.number().min(1).max(1_000)).optional(),
});
const review = z.strictObject({ note: z.string().trim().max(2_000).optional() });
/** A note in the URL would be lost. */
const noQuery = valid("query", z.strictObject({}));
const toolKey = z.strictObject({ agent: name, name });

export function apiRoutes(store: SqlStore): Hono<SignedIn> {
  const { overview } = store;
  const toolsOf = async (agent: string | undefined) =>
    (await overview.coverage()).find((one) => one.agent === agent)?.tools;

  return new Hono<SignedIn>()
    .get("/me", (c) => c.json(c.get("holder")))

    .get("/approvals", async (c) => c.json({ ...(await overview.reviews()), now: new Date() }))
    .post("/approvals/:id/:verb{approve|reject}", noQuery, valid("json", review), async (c) => {
      const status = c.req.param("verb") === "approve" ? "approved" : "rejected";
      const by = c.get("holder").name;
      const before = await store.settle(c.req.param("id"), status, { by, ...c.req.valid("json") });
      if (before === "pending") return c.json({ status });
      if (before === undefined) return c.json({ error: "There is no such request." }, 404);
      const what = before === "spent" ? "approved, and has run" : before;
      return c.json({ error: `Your answer was not recorded: the call is already ${what}.` }, 409);
    })

    .get("/activity", valid("query", page), async (c) => {
      const { before, limit = 50, ...wanted } = c.req.valid("query");
      return c.json(await overview.activity(wanted, { before, limit }));
    })
    .get("/activity/timeline", valid("query", filter), async (c) =>
      c.json(await overview.timeline(c.req.valid("query"))),
    )
    .get("/activity/names", async (c) => c.json(await overview.names()))
    .get("/activity/export/:format{csv|jsonl}", valid("query", filter), (c) => {
      const format = c.req.param("format") as keyof typeof exportFormats;
      const { type, lines } = exportFormats[format];
      const body = Readable.from(lines(overview, c.req.valid("query")), { objectMode: false });
      return c.body(
        Readable.toWeb(body) as ReadableStream,
        200,
        download(`activity.${format}`, type),
      );
    })
    .get("/activity/:id", async (c) => {
      const call = await overview.call(c.req.param("id"));
      return call
        ? c.json(call)
        : c.json({ error: "There is no such call. It may be past retention." }, 404);
    })

    .get("/coverage", async (c) => c.json(await overview.coverage()))
    .get("/coverage/starter", valid("query", toolKey), async (c) => {
      const { agent, name } = c.req.valid("query");
      const tool = (await toolsOf(agent))?.find((one) => one.name === name);
      if (!tool) return c.json({ error: "There is no such tool." }, 404);
      return c.json({
        yaml: starterRule({ name, arguments: tool.arguments.map((one) => one.name) }),
      });
    })
    .get("/coverage/definitions", valid("query", z.strictObject({ agent: name })), async (c) => {
      const tools = (await toolsOf(c.req.valid("query").agent))?.map(
        ({ name, arguments: all }) => ({
          name,
          inputSchema: {
            type: "object",
            properties: Object.fromEntries(all.map((one) => [one.name, {}])),
          },
        }),
      );
      if (!tools) return c.json({ error: "There is no such agent." }, 404);
      return c.body(
        `${JSON.stringify({ tools }, null, 2)}\n`,
        200,
        download("tools.json", "application/json"),
      );
    })
    .post(
      "/tools",
      valid("json", toolKey.extend({ arguments: z.array(name).max(200) })),
      async (c) => {
        const tool = c.req.valid("json");
        await overview.register({ ...tool, arguments: [...new Set(tool.arguments)] });
        return c.json({});
      },
    )
    .delete("/tools", valid("json", toolKey), async (c) => {
      const { agent, name } = c.req.valid("json");
      await overview.unregister(agent, name);
      return c.json({});
    })

    .get("/agents", async (c) => c.json(await overview.health()))
    .all("*", (c) => c.json({ error: "There is no such address." }, 404));
}

function download(file: string, type: string): Record<string, string> {
  return {
    "content-type": `${type}; charset=utf-8`,
    "content-disposition": `attachment; filename="${file}"`,
  };
}
