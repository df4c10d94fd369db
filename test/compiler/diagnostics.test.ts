import { readdirSync, readFileSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { readText } from "../../cli/read-text.js";
import { caseEntries } from "../../compiler/diagnostics/case-entries.js";
import { catalogue } from "../../compiler/diagnostics/catalogue.js";
import { renderGithub, renderText } from "../../compiler/diagnostics/render.js";
import { checkFile } from "../../compiler/index.js";
import { diagnosticsPage, pagePath } from "../../scripts/diagnostics-page.js";
import { check, codesOf, diagnosticsOf, moduleOf } from "../support/rules.js";
import { cli, folderWith, root, sqliteFile } from "../support/scratch.js";

const fixtures = join(root, "test/fixtures/diagnostics");
const RULES = "tools:\n  ping:\n    policy: ctx.ready\n";

const tool = (body) => `tools:\n  t: ${body}\n`;
const argument = (body) => tool(`{ args: { id: ${body} } }`);
const lookup = (keys) => argument(`{ ground: { checks: [{ source: db, ${keys} }] } }`);
const match = (item) => lookup(`query: "SELECT a FROM t WHERE id = :value", match: [${item}]`);

describe("the catalogue", () => {
  /** The codes about files as a whole, with the folder and the flags that bring them about. */
  const byCommand = {
    file_unreadable: async () => [{}],
    module_stale: async () => [{ "rules.yaml": RULES }, "--check"],
    module_clash: async () => [{ "rules.yaml": RULES, "generated/rules.ts": "export {};\n" }],
    module_orphaned: async () => {
      const module = await moduleOf(RULES);
      const modules = { "generated/rules.ts": module, "generated/old.ts": module };
      return [{ "rules.yaml": RULES, ...modules }, "--check"];
    },
  };
  const byVerify = ["source_unreachable", "lookup_refused", "type_clash", "unindexed_lookup"];
  const codes = Object.keys(catalogue);
  // test/cli/case-diagnostics.test.ts brings about those of case files.
  const byRules = (code) => !(code in byCommand || code in caseEntries || byVerify.includes(code));

  test.each(byVerify)("%s", async (code) => {
    const cwd = folderWith({ "rules.yaml": readFileSync(join(fixtures, `${code}.yaml`)) });
    const orders = sqliteFile("CREATE TABLE orders (id TEXT PRIMARY KEY, email TEXT, total TEXT)");
    renameSync(orders, join(cwd, "shop.db"));
    const [text, count] = (await cli(["verify", "rules.yaml"], { cwd })).stderr.split("\n\n");
    expect([text, count]).toEqual([
      expect.stringContaining(`[${code}]`),
      expect.stringMatching(/^1 \w+\n$/),
    ]);
    await expect(`${text}\n`).toMatchFileSnapshot(join(fixtures, `${code}.txt`));
  });

  test.each(codes.filter(byRules))("%s", async (code) => {
    const { diagnostics } = await checkFile("rules.yaml", (path) =>
      readText(join(fixtures, path === "rules.yaml" ? `${code}.yaml` : basename(path))),
    );
    expect(diagnostics.map((one) => one.code)).toEqual([code]);
    await expect(`${renderText(diagnostics[0])}\n`).toMatchFileSnapshot(
      join(fixtures, `${code}.txt`),
    );
  });

  test.each(Object.keys(byCommand))("%s", async (code) => {
    const [files, ...flags] = await byCommand[code]();
    const { stderr } = await cli(["compile", "rules.yaml", ...flags], { cwd: folderWith(files) });
    const [text, ...rest] = stderr.replaceAll("\\", "/").split("\n\n");
    expect(text).toContain(`error[${code}]`);
    expect(rest).toEqual(["1 error\n"]);
    await expect(`${text}\n`).toMatchFileSnapshot(join(fixtures, `${code}.txt`));
  });

  test("`||` compiles where the dialect is unknown", () => {
    expect(codesOf(lookup(`query: "SELECT 1 FROM t WHERE id = 'A-' || :value"`))).toEqual([]);
  });

  test("no fixture outlives its code", () => {
    const names = readdirSync(fixtures).filter((name) => name !== "tools.json");
    expect(names.filter((name) => !codes.includes(name.split(".")[0]))).toEqual([]);
  });

  test("docs/diagnostics.md is fresh (npm run docs)", () => {
    expect(readFileSync(pagePath, "utf8")).toBe(diagnosticsPage());
  });
});

describe.each([
  ["LF", "\n"],
  ["CRLF", "\r\n"],
])("positions, with %s", (_, lineBreak) => {
  test.each([
    ["plain", "ctx.a > 1 && wrong", 3, 26],
    ["plain on two lines", "ctx.a > 1 &&\n      wrong", 4, 7],
    ["single-quoted", `'ctx.a == ''it'' && wrong'`, 3, 33],
    ["double-quoted", String.raw`"ctx.a == \"\u00e9\"\t&& wrong"`, 3, 38],
    ["double-quoted on two lines", '"ctx.a > 1 \\\n      && wrong"', 4, 10],
    ["folded", ">- # wrong\n      ctx.a > 1\n\n      && wrong", 6, 10],
    ["literal", "|\n      ctx.a > 1 // wrong\n        && wrong", 5, 12],
    ["anchored", "&wrong ctx.a > 1 && wrong", 3, 33],
  ])("%s", (_, policy, line, column) => {
    const rules = `tools:\n  t:\n    policy: ${policy}\n`;
    const { diagnostics } = check(rules.replaceAll("\n", lineBreak));
    expect(diagnostics.map((one) => renderText(one).split("\n").slice(1, 5))).toEqual([
      [
        ` --> rules.yaml:${line}:${column}`,
        "  |",
        `${line} | ${rules.split("\n")[line - 1]}`,
        `  | ${" ".repeat(column - 1)}^^^^^`,
      ],
    ]);
  });
});

describe("renderings", () => {
  const rules = "tools:\n  t:\n    polcy: 'true'\n";
  const excerptOf = (policy) =>
    renderText(check(`tools:\n  t:\n    policy: ${policy}\n`).diagnostics[0])
      .split("\n")
      .slice(3, 5);

  test("json is one array on standard output, and empty without problems", async () => {
    const cwd = folderWith({ "bad.yaml": rules, "good.yaml": RULES });
    const run = (file) => cli(["compile", file, "--format", "json"], { cwd });
    const bad = await run("bad.yaml");
    expect(bad).toMatchObject({ code: 1, stderr: "" });
    expect(JSON.parse(bad.stdout)).toEqual([
      {
        severity: "error",
        code: "unknown_key",
        message: "There is no key `polcy` here. Did you mean `policy`?",
        file: "bad.yaml",
        line: 3,
        column: 5,
      },
    ]);
    expect(await run("good.yaml")).toEqual({ code: 0, stdout: "[]\n", stderr: "" });
  });

  test("github gives one workflow command a problem", async () => {
    const cwd = folderWith({ "bad.yaml": rules });
    const { stdout } = await cli(["compile", "bad.yaml", "--format", "github"], { cwd });
    expect(stdout).toBe(
      "::error file=bad.yaml,line=3,col=5,title=unknown_key::There is no key `polcy` here. Did you mean `policy`?\n",
    );
  });

  test("github escapes what would end the command", async () => {
    const [problem] = (await checkFile("a,b:c.yaml", () => 'tools: {}\n"5%\\n::error": 1\n'))
      .diagnostics;
    expect(renderGithub(problem)).toMatch(/^::error file=a%2Cb%3Ac\.yaml,.*`5%25%0A::error`.*$/);
  });

  test("colour changes no text", () => {
    const [problem] = check(rules).diagnostics;
    expect(renderText(problem, true)).not.toBe(renderText(problem));
    expect(stripVTControlCharacters(renderText(problem, true))).toBe(renderText(problem));
  });

  test("the underline allows for wide characters", () => {
    expect(excerptOf('ctx.a == "日本" && wrong')[1]).toBe(`  | ${" ".repeat(31)}^^^^^`);
  });

  test("a long line is shortened around the problem", () => {
    const [line, underline] = excerptOf(`${"true && ".repeat(40)}wrong${" && true".repeat(40)}`);
    expect(line).toMatch(/^3 \| ….{120}…$/);
    expect(underline.indexOf("^")).toBe(line.indexOf("wrong"));
  });

  test("control characters never reach the terminal", () => {
    const text = renderText(check('tools: {}\n"a\\e[2J\u202e": 1\n').diagnostics[0]);
    expect(text).toContain("`a\\u{1b}[2J\\u{202e}`");
    expect(text).not.toContain("\u202e");
  });
});

describe("a common slip gives one error, with its fix", () => {
  test.each([
    ["t: { args: {} }\ntools: {}", "put it under `tools`"],
    [tool("{ amount: { policy: amount < 5 } }"), "put it under `args`"],
    [tool("{ preview: Refund }"), "It belongs under `write`"],
    [tool("{ kind: write }"), "Did you mean `consequential`?"],
    [tool("{ args: [amount] }"), "Write each name as a key"],
    [tool("{ args: { policy: amount < 5 } }"), "Indent it under its argument"],
    [tool("{ write: { report_args: amount } }"), "Start each item with `-`"],
    [tool("{ policy: 200 }"), "`policy` must be an expression"],
    [tool("{ policy: { expr: ctx.a, on_fail: deny } }"), "Did you mean `block`?"],
    [tool("{ policy: { expr: ctx.a, message: No, ask a manager } }"), "a comma ends the value"],
    [tool("{ policy: { expr: ctx.a in [1, 2], on_fail: block } }"), "in quotes"],
    [tool("{ let: { o: { source: db, match: [] } } }"), "Test them in a policy"],
    [tool("{ let: { o: { source: db } }, policy: o.total > 1 }"), "Pick an element with `[0]`"],
    ["context: [role]\ntools: {}", "Give each key a type"],
    [argument("id < 5"), "Put `policy`, `ground` or `type` under it"],
    [argument("{ type: int }"), "Did you mean `integer`?"],
    [argument("{ policy: id < 5, on_fail: block }"), "It belongs to one policy or check"],
    [argument("{ checks: [] }"), "Write `ground: { checks:"],
    [argument("{ ground: [{ source: db }] }"), "Write `ground: { checks:"],
    [argument("{ ground: { source: db, query: SELECT 1 } }"), "write `checks:` and then"],
    [argument("{ ground: { check: [] } }"), "Did you mean `checks`?"],
    [argument("{ ground: { checks: [own_order] } }"), "write `use: NAME`"],
    [lookup("sql: SELECT 1"), "Did you mean `query`?"],
    [match("{ status: paid }"), "`{ column: status, value: … }`"],
    [match("{ column: a, op: ge, value: 1 }"), "Did you mean `gte`?"],
    [match("{ column: a, op: '!=', value: 1 }"), "Did you mean `ne`?"],
    [match("{ rows: 0 }"), "`{ rows: eq, value: 0 }`"],
    [match("{ column: a, ctx: ctx.user }"), "Write `ctx: user`"],
    [match("{ column: a, arg: args.id }"), "Write `arg: id`"],
    [match("{ column: a, value: ctx.user }"), "Write `ctx: user` in place of `value`"],
    [match("{ column: a, op: ne, value: 'args.id' }"), "Write `arg: id` in place of `value`"],
    [match("{ column: a, op: ne, value: '{value}' }"), "Write `arg: value` in place of `value`"],
    [match("{ column: a, op: not_in, value: ['%(ctx.user)s'] }"), "Write `ctx: user`"],
  ])("%s", (rules, fix) => {
    expect(diagnosticsOf(rules).map(({ message }) => message)).toEqual([
      expect.stringContaining(fix),
    ]);
  });

  test("quoted text that looks like a name may still be required of a column", () => {
    expect(codesOf(match("{ column: a, value: 'ctx.user' }"))).toEqual([]);
  });
});

test("one run reports the problems of every phase, each once and in order", () => {
  const rules = `context: { role: string }
checks:
  own: { source: db, query: "SELECT 1 FROM t WHERE id = '%(value)s'" }
tools:
  refund:
    knd: read
    let:
      left: ctx.limit - 1
    args:
      amount:
        policy:
          - ! (amount > 200)
          - amount <= left
          - amount = 5
          - amont < 5 && len(ctx.role) > 0
      id: { ground: { checks: [use: own, use: owner] } }
    write:
      preview: Order #{id}
  cancel:
    args:
      id: { ground: { checks: [use: own] } }
`;
  expect(diagnosticsOf(rules).map(({ line, code }) => `${line} ${code}`)).toEqual([
    "3 dead_placeholder",
    "6 unknown_key",
    "8 unknown_context",
    "12 yaml_tag",
    "14 syntax",
    "15 unknown_name",
    "15 unknown_function",
    "16 unknown_check",
    "18 yaml_cut_text",
  ]);
});
