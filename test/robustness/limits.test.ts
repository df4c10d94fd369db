import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ActionRuntime } from "actionrail";
import { format } from "prettier";
import { describe, expect, test } from "vitest";
import { diagnosticsOf, moduleOf, railOf, verdict } from "../support/rules.js";
import { cli, folderWith, jsonLines } from "../support/scratch.js";
import { typeErrors } from "../support/type-check.js";
import { importModule } from "./load.js";
import { deep, failing, long, passing, times, withPolicy } from "./shapes.js";

/** One file with a tool for each shape. */
function atSize(shapes, size) {
  const tools = Object.entries(shapes).map(([name, shape]) => [name, shape(size).tools.t]);
  return Object.fromEntries(tools);
}

describe("just below the limits", () => {
  const tools = { ...atSize(deep, 196), ...atSize(long, 1000) };
  const calls = Object.keys(tools).flatMap((tool) => [
    { tool, args: passing, allowed: true },
    { tool, args: failing, allowed: false },
  ]);
  const expected = calls.map(({ tool, allowed }) => [tool, allowed]);
  const summary = ({ tool, outcome }) => [tool, outcome === "allow"];
  const files = { "rules.yaml": `${JSON.stringify({ tools })} # actionrail-ignore: always_true` };

  // Half of Node's own stack: frames are larger on other processors, and before code is optimised.
  const nodeFlags = ["--stack-size=490"];

  test("every shape compiles to a module that type-checks and decides", async () => {
    const cwd = folderWith(files);
    expect(await cli(["compile", "rules.yaml"], { cwd, nodeFlags })).toMatchObject({
      code: 0,
      stderr: "",
    });
    const source = readFileSync(join(cwd, "generated/rules.ts"), "utf8");
    expect(typeErrors({ "rules.ts": source })).toEqual([]);
    const rail = new ActionRuntime((await importModule(source)).default);
    expect(calls.map(({ tool, args }) => summary(rail.decide(tool, args, {})))).toEqual(expected);
  });

  test("every shape is decided by the command", async () => {
    const input = calls.map((call) => JSON.stringify(call)).join("\n");
    const { stdout, stderr } = await cli(["decide", "rules.yaml"], {
      cwd: folderWith(files),
      input,
      nodeFlags,
    });
    expect(stderr).toBe("");
    expect(jsonLines(stdout).map(summary)).toEqual(expected);
  });

  test("only a rule that is too deep for Prettier is left unformatted", async () => {
    expect(await moduleOf(deep.macros(4))).not.toContain("prettier-ignore");
    expect(await moduleOf(long["&&"](100))).not.toContain("prettier-ignore");
    expect(await moduleOf(deep.macros(20))).toContain("prettier-ignore");
  });

  test.each(["sum", "per"])(
    "a limit whose `%s` is too deep is left unformatted too",
    async (key) => {
      const { policy, args } = deep["macros after a guard"](60).tools.t;
      const limit = { sum: "n", window: "1h", max: 5, [key]: `(${policy}) ? 1 : 2` };
      const source = await moduleOf({ tools: { t: { args, limits: [limit] } } });
      expect(source).toMatch(/Limit: .*\n *\/\/ prettier-ignore/);
    },
  );

  test("a long chain keeps its order", async () => {
    const rail = await railOf(withPolicy(times(1000, (i) => `xs[${i}] == 1`, " || ")));
    for (const length of [1, 4, 5, 500, 501, 1000]) {
      const xs = Array(length).fill(0).with(-1, 1);
      expect(verdict(rail.decide("t", { xs }, {}))).toBe("allow");
    }
  });
});

describe("above the limits", () => {
  const limitsIn = (rules) =>
    new Set(
      diagnosticsOf(rules).map(({ message }) => /limit of (.*?)(?:\. |, with)/.exec(message)?.[1]),
    );

  test.each(Object.keys(deep))("%s", (name) => {
    for (const depth of [210, 3000]) {
      expect(limitsIn(deep[name](depth))).toEqual(new Set(["200 levels of depth"]));
    }
  });

  test.each(Object.keys(long))("a chain of %s", (name) => {
    expect(limitsIn(long[name](1001))).toEqual(new Set(["1,000 operands"]));
  });

  test.each([
    ["a long file", `#${"x".repeat(10_000_000)}`, "10 MB"],
    [
      "an alias bomb",
      `x-0: &a0 [x]\n${times(50, (i) => `x-${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`)}`,
      "10 MB",
    ],
    [
      "a million items",
      `x-a: [${",".repeat(1_000_000)}]`,
      "1,000,000 separators between keys, values and items",
    ],
    ["nested lists", `tools: ${"[".repeat(101)}${"]".repeat(101)}`, "100 levels of nesting"],
    ["open brackets", `tools: ${"[".repeat(4_000_000)}`, "100 levels of nesting"],
    ["nested items", `tools:\n${"- ".repeat(4_000_000)}`, "100 levels of nesting"],
    [
      "a chain of merges",
      `x-0: &a0 {}\n${times(200, (i) => `x-${i + 1}: &a${i + 1} { <<: *a${i} }\n`)}`,
      "100 levels of nesting",
    ],
  ])("%s", (_, text, limit) => {
    expect(limitsIn(text)).toEqual(new Set([limit]));
  });
});

test("a module that is formatted in batches is as Prettier would have it", async () => {
  const tool = { policy: { expr: "true", message: "x".repeat(60_000) } };
  const source = await moduleOf({ tools: { a: tool, b: tool, c: tool, d: tool, e: tool } });
  expect(source.match(/\n\n\/\/ Tool: /g)).toHaveLength(5);
  expect(await format(source, { parser: "typescript", printWidth: 100 })).toBe(source);
});

test("a tool with 700 rules type-checks, and runs them all", async () => {
  const source = await moduleOf(withPolicy(Array(700).fill("n > 0")));
  expect(typeErrors({ "rules.ts": source })).toEqual([]);
  const { guardT } = await importModule(source);
  expect(guardT(passing).outcome).toBe("allow");
  expect(guardT(failing).reasons).toHaveLength(700);
});

test.each(["s.replace('a', by)", "s.split('a').join(by)"])(
  "%s inserts 10 million characters, and no more",
  async (expr) => {
    const args = { s: { type: "string" }, by: { type: "string" } };
    const rail = await railOf({ tools: { t: { args, policy: `${expr} != "a"` } } });
    const decide = (count) => rail.decide("t", { s: "a".repeat(count), by: "b".repeat(1e4) }, {});
    expect(verdict(decide(1000))).toBe("allow");
    expect(decide(1001).reasons).toMatchObject([
      { code: "evaluation_error", detail: expect.stringContaining("10 million") },
    ]);
  },
);

test("a second document is refused", () => {
  expect(diagnosticsOf("tools: {}\n---\ntools: {}")).toMatchObject([
    { line: 2, message: expect.stringContaining("one YAML document") },
  ]);
});

test("a problem is placed behind a very long text", () => {
  const text = `tools: { t: { policy: "'${"x".repeat(2_000_000)}' == nope" } }`;
  expect(diagnosticsOf(text)).toMatchObject([{ column: text.indexOf("nope") + 1 }]);
});

test.each([
  [
    "100,000 rules",
    `x-many: &many [${Array(400).fill("true")}]\ntools:\n${Array.from({ length: 300 }, (_, i) => `  t${i}: { policy: *many }\n`).join("")}`,
  ],
  [
    "named checks written out",
    {
      checks: { big: { source: "db", query: `SELECT :value, '${"x".repeat(200_000)}'` } },
      tools: { t: { args: { a: { ground: { checks: Array(60).fill({ use: "big" }) } } } } },
    },
  ],
  [
    "computed keys",
    {
      tools: {
        t: { policy: `size({${Array.from({ length: 1001 }, (_, i) => `string(${i}): 1`)}}) > 0` },
      },
    },
  ],
  ["in [null", { tools: { t: { policy: "(ctx.a in [null, true]) in [null, true]" } } }],
])("a file over the limit of %s is refused by name", (limit, rules) => {
  expect(diagnosticsOf(rules).map(({ message }) => message)).toEqual([
    expect.stringContaining(limit),
  ]);
});
