import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { backends } from "../support/backends.js";
import { cli, folderWith, serve } from "../support/scratch.js";
import { freePort } from "../support/servers/process.js";
import { startMcp } from "../support/servers/web.js";

/** The exit code, then each diagnostic as its code and the word that it points at. */
async function verify(rules, ...flags) {
  const cwd = folderWith({ "rules.yaml": rules });
  const { code, stdout, stderr } = await cli(
    ["verify", "rules.yaml", "--format", "json", ...flags],
    { cwd },
  );
  expect(stdout + stderr).not.toContain("MARKER");
  const wordAt = ({ line, column }) => /\w+/.exec(rules.split("\n")[line - 1].slice(column - 1))[0];
  return [code, ...JSON.parse(stdout).map((found) => `${found.code} ${wordAt(found)}`)];
}

const withChecks = (...checks) => `tools:
  t:
    args:
      id:
        type: string
        ground:
          checks:
${checks.map((check) => `            - { source: db, ${check} }`).join("\n")}
`;

for (const name of ["SQLite", "PostgreSQL", "MariaDB", "MySQL"]) {
  describe.skipIf(!backends[name].installed)(name, () => {
    let server;
    const against = (rules) =>
      verify(rules, "--source", `db=${server.url ?? `sqlite:${server.path}`}`);
    beforeAll(async () => void (server = await backends[name].start()));
    afterAll(() => server?.stop());

    test("sound rules pass", async () => {
      const match =
        "{ column: total, op: lte, value: 5 }, { column: paid, value: true }, { column: big, value: '1' }, { column: at, op: gt, now: -1d }";
      const rules = withChecks(
        `query: "SELECT * FROM records WHERE id = :value", match: [${match}, expr: "row.owner.startsWith(id)"]`,
      );
      expect(await against(rules)).toEqual([0]);
    });

    test("every fault is reported, at its place", async () => {
      const rules = withChecks(
        'query: "SELECT 1 FROM recordz WHERE id = :value"',
        'query: "SELECT r.ownr FROM records r WHERE id = :value"',
        'query: "SELECT owner FROM records WHERE id = :value", match: [{ column: total, value: 1 }]',
        'query: "SELECT owner FROM records WHERE id = :value", match: [expr: "row.owner + 1 > 2"]',
        'query: "SELECT big FROM records WHERE id = :value", match: [{ column: big, value: open }]',
        'query: "SELECT id, owner AS id FROM records WHERE id = :value"',
        'query: "SELECT 1 FROM records WHERE owner = :value"',
      );
      expect(await against(rules)).toEqual([
        1,
        "lookup_refused recordz",
        "lookup_refused ownr",
        "unselected_column total",
        "type_clash owner",
        "type_clash big",
        "duplicate_column SELECT",
        "unindexed_lookup records",
      ]);
    });

    if (name !== "PostgreSQL") return;

    test("a placeholder of the wrong type is reported", async () => {
      const rules = withChecks(
        "query: \"SELECT 1 FROM records WHERE id = 'a' AND at = :id\"",
      ).replace("type: string", "type: number");
      expect((await against(rules)).slice(0, 2)).toEqual([1, "type_clash id"]);
    });
  });
}

test("every Source that cannot be reached is reported, and the others are still verified", async () => {
  const [port, api, tools] = [
    await freePort(),
    await serve(() => [404, {}]),
    await startMcp(() => ({}), { annotations: {} }),
  ];
  onTestFinished(tools.stop);
  const lookups = {
    a: "query: SELECT :value",
    b: "query: SELECT :value",
    c: "path: '/{value}'",
    d: "path: '/{value}'",
    e: "",
    f: "query: SELECT :value",
    g: "path: '/{value}'",
    other: "",
  };
  const rules = `sources:
  a: { adapter: postgres, url: "postgres://127.0.0.1:${port}/d" }
  b: { adapter: mysql, url: "mysql://127.0.0.1:${port}/d" }
  c: { adapter: http, url: "http://127.0.0.1:${port}" }
  d: { adapter: http, url: "${api.url}" }
  e: { adapter: mcp, endpoint: "${tools.url}", tool: find, arguments: { id: "{value}" } }
  g: { adapter: http, url: "${(await serve(() => [401, {}])).url}" }
  f: { adapter: sqlite, path: "\${env:UNSET}" }
tools: { t: { args: { id: { ground: { checks: [${Object.entries(lookups).map(([name, lookup]) => `{ source: ${name}, ${lookup} }`)}] } } } } }`;
  expect(await verify(rules)).toEqual([
    1,
    ...["a", "b", "c", "e", "g", "f", "other"].map((name) => `source_unreachable ${name}`),
  ]);
});
