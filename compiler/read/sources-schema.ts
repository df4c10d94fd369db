import { mapOf, notFound, record, select, text, type Schema } from "./schema-parts.js";

export const ADAPTERS = ["sqlite", "postgres", "mysql", "http", "mcp"] as const;

/** Text is for `${env:NAME}`. */
function positive(description: string, type = "number"): Schema {
  return { type: [type, "string"], minimum: type === "number" ? 0.001 : 1, description };
}

const pool = { max_connections: positive("The most connections open at one time.", "integer") };

const server = {
  url: text("The address, with the login from the environment."),
  host: text("In place of `url`: the host, or the path of a socket."),
  port: positive("The port.", "integer"),
  user: text("The user."),
  password: { type: ["string", "number"], description: "The password, as ${env:NAME}." },
  connect_timeout: positive("Seconds after which to give up connecting."),
  require_read_only: {
    type: "boolean",
    description: "Has no effect: a SQL lookup is always read-only.",
  },
  ...pool,
};

const web = {
  headers: mapOf(
    { type: "string" },
    "Headers for every request, with credentials from the environment.",
  ),
  select,
  ssl_ca: text("A PEM file of certificates to trust."),
  ...pool,
};

const settings: Record<(typeof ADAPTERS)[number], [Record<string, Schema>, required: string[]]> = {
  sqlite: [{ path: text("The database file, from the working directory.") }, ["path"]],
  postgres: [
    {
      ...server,
      dbname: text("The database."),
      sslmode: text("disable, prefer, require, verify-ca or verify-full."),
      sslrootcert: text("A PEM file of certificates to trust."),
      statement_timeout_ms: positive("The same as `timeout`, in milliseconds."),
      row_security: {
        type: "boolean",
        description: "True where row-level security is meant to hide rows.",
      },
    },
    [],
  ],
  mysql: [
    {
      ...server,
      database: text("The database."),
      ssl_mode: text("DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY."),
      ssl_ca: text("A PEM file of certificates to trust."),
      query_timeout: positive("The same as `timeout`."),
    },
    [],
  ],
  http: [
    { url: text("What each check's `path` is appended to."), not_found: notFound, ...web },
    ["url"],
  ],
  mcp: [
    {
      endpoint: text("The URL of a Streamable HTTP server."),
      tool: text("The tool to call."),
      arguments: {
        type: "object",
        description: "The tool's arguments, with placeholders such as {value}.",
      },
      require_read_only: {
        type: "boolean",
        description: "False accepts a tool without readOnlyHint.",
      },
      ...web,
    },
    ["endpoint", "tool"],
  ],
};

const common = {
  adapter: { enum: ADAPTERS, description: "The kind of Source." },
  timeout: positive("Seconds that one lookup may take, connecting included. The default is 5."),
};

/** The settings whose values are no credentials, though a URL may have one in it. */
export const PLAIN_SETTINGS = Object.values(settings)
  .flatMap(([own]) => Object.keys({ ...common, ...own }))
  .filter((key) => !["password", "headers", "arguments"].includes(key));

export const sourceSchema = {
  type: "object",
  properties: { adapter: common.adapter },
  required: ["adapter"],
  allOf: Object.entries(settings).map(([adapter, [own, required]]) => ({
    if: { properties: { adapter: { const: adapter } }, required: ["adapter"] },
    then: record({ ...common, ...own }, { required }),
  })),
};
