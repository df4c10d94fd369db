import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Server } from "node:http";
import { createRequire } from "node:module";
import { isIPv6, type AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { StoreError, type SqlStore } from "../../runtime/store/index.js";
import { newToken } from "../../runtime/store/tokens.js";
import { apiRoutes } from "./api.js";
import { onlyFrom, strictHeaders } from "./origins.js";
import { requireSignIn, signInRoutes } from "./sign-in.js";

const MAX_BODY_BYTES = 100_000;
const PACKAGE = dirname(createRequire(import.meta.url).resolve("actionrail/package.json"));
const ASSETS = {
  "main.js": "text/javascript",
  "main.css": "text/css",
  "icon.svg": "image/svg+xml",
};

export interface ConsoleSettings {
  readonly store: SqlStore;
  readonly host: string;
  readonly port: number;
  /** Where people reach it, if that is not where it listens. */
  readonly url?: URL | undefined;
  /** Who the printed link signs in. */
  readonly owner: string;
}

export interface RunningConsole {
  readonly url: URL;
  readonly signInLink: string;
  close(): Promise<void>;
}

export async function startConsole({
  store,
  host,
  port,
  url,
  owner,
}: ConsoleSettings): Promise<RunningConsole> {
  const localUrl = (name: string): URL =>
    new URL(
      `http://${isIPv6(name) ? `[${name}]` : name}:${(server.address() as AddressInfo).port}`,
    );
  const ownUrl = (): URL => url ?? localUrl(["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host);
  const origins = (): string[] =>
    [ownUrl(), ...["127.0.0.1", "localhost", "::1"].map(localUrl)].map(({ origin }) => origin);
  const launch = { token: newToken(), holder: { name: owner, role: "reviewer" } } as const;
  const keys = { tokens: store.tokens, launch, url: ownUrl };

  const app = new Hono()
    .use(strictHeaders, onlyFrom(origins))
    .use(async (c, next) => {
      await next();
      c.header("cache-control", "no-store");
    })
    .use("/api/*", requireSignIn(keys))
    .use(
      bodyLimit({
        maxSize: MAX_BODY_BYTES,
        onError: (c) => c.json({ error: "The request is over the limit of 100 kB." }, 413),
      }),
    )
    .route("/", signInRoutes(keys))
    .route("/api", apiRoutes(store))
    .route("/", pages())
    .onError((error, c) => {
      if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
      if (error instanceof StoreError)
        return c.json({ error: `The store cannot be used: ${error.message}.` }, 503);
      console.error(error);
      return c.json({ error: "The Console failed. Its log has the cause." }, 500);
    });

  // `bodyLimit` copies a request without a length, which only the adaptor's global Request can do.
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: true }) as Server;
  await once(server.listen(port, host), "listening");
  return {
    url: ownUrl(),
    signInLink: new URL(`/signin?token=${launch.token}`, ownUrl()).href,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

/** The built web application, which finds its own way from any address. */
function pages(): Hono {
  const read = (name: string): string =>
    readFileSync(join(PACKAGE, "dist/console/web", name), "utf8");
  const [routes, index] = [new Hono(), read("index.html")];
  for (const [name, type] of Object.entries(ASSETS)) {
    const text = read(name);
    routes.get(`/${name}`, (c) => c.body(text, 200, { "content-type": `${type}; charset=utf-8` }));
  }
  return routes.get("*", (c) => c.html(index));
}
