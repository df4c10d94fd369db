import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { caseFile, findings, runCases } from "../support/cases.js";
import { cli, folderWith, root, serve, sqliteFile } from "../support/scratch.js";

const read = (...path) => readFileSync(join(...path), "utf8");
const placed = (found) => found.map(({ line, code }) => `${line} ${code}`);

const REFUNDS = `tools:
  refund:
    args:
      amount: { policy: amount <= 200 }
      id:
        ground:
          checks:
            - source: db
              query: SELECT owner FROM orders WHERE id = :value
              match: [{ column: owner, value: ann }]
`;

describe.each([
  ["refunds", "billing-production", "billing.sql", "8 passed, 0 failed. Rules tested: 3 of 3."],
  ["retail", "db", "shop.sql", "40 passed, 0 failed. Rules tested: 28 of 28."],
])("the %s example", (name, source, sql, summary) => {
  const args = ["test", `examples/${name}/${name}.yaml`, "--strict"];

  test.each(["fixtures", "its database"])("has every rule tested, on %s", async (data) => {
    const url = `${source}=sqlite:${sqliteFile(read(root, "examples", name, sql))}`;
    const flags = data === "fixtures" ? [] : ["--live-sources", "--source", url];
    const { code, stdout, stderr } = await cli([...args, ...flags], { cwd: root });
    expect([code, stdout.trim().split("\n").at(-1)]).toEqual([0, summary]);
    expect(stderr).not.toContain(".cases.yaml");
  });
});

test("the case files in docs/testing.md pass, and print what the page shows", async () => {
  const page = read(root, "docs/testing.md");
  const [first, second] = [...page.matchAll(/^```yml\n([^]*?)^```/gm)].map(([, text]) => text);
  const cwd = folderWith({
    "refunds.yaml": read(root, "examples/refunds/refunds.yaml"),
    "tools.json": read(root, "examples/refunds/tools.json"),
    "refunds.cases.yaml": first,
    "other.yaml": second,
  });
  const { stdout } = await cli(["test", "refunds.yaml"], { cwd });
  expect(page).toContain(`$ actionrail test refunds.yaml\n${stdout}\`\`\``);
  const other = await cli(["test", "refunds.yaml", "--cases", "other.yaml"], { cwd });
  expect([other.code, other.stdout]).toEqual([0, expect.stringContaining("1 passed")]);
});

test("no cases is a valid file, and fails only with --strict", async () => {
  const empty = "schema_version: 1\ncases: []\n";
  const { code, stdout } = await runCases(REFUNDS, empty);
  expect([code, stdout]).toEqual([0, expect.stringContaining("Rules tested: 0 of 2.")]);
  expect((await runCases(REFUNDS, empty, "--strict")).code).toBe(1);
});

test("wrong usage exits with 2, and a missing case file with 1", async () => {
  const cwd = folderWith({ "actionrail.yaml": REFUNDS });
  const run = async (...args) => {
    const { code, stderr } = await cli(["test", ...args], { cwd });
    return `${code} ${stderr}`;
  };
  expect(await run("--source", "db=sqlite:x")).toMatch(/^2 .*needs --live-sources/);
  expect(await run("a.cases.yaml")).toMatch(/^2 .*is a case file/);
  expect(await run()).toMatch(/^1 [^]*file_unreadable.*\n.*actionrail.cases.yaml/);
});

test("expected reasons must be all of the reasons, and a fault is no false condition", async () => {
  const call = (amount, reasons) =>
    `tool: refund, args: { id: A, amount: ${amount} }, fixtures: { db: { rows: [] } }, expect: block, reasons: [${reasons}]`;
  const { code, found } = await findings(
    REFUNDS,
    caseFile(
      call(500, "grounding_failed, argument: amount"),
      call(500, "grounding_failed"),
      call(5, "grounding_failed, policy_failed"),
      call("'500'", "grounding_failed, rule: refund/amount/policy"),
      call("'500'", "grounding_failed, { code: invalid_argument, rule: refund/amount/policy }"),
    ),
  );
  expect([code, placed(found)]).toEqual([1, ["4 case_failed", "5 case_failed", "6 case_failed"]]);
});

test("names that the rules lack are all reported, and no case runs", async () => {
  const cwd = folderWith({
    "actionrail.yaml": read(root, "examples/refunds/refunds.yaml"),
    "tools.json": read(root, "examples/refunds/tools.json"),
    "actionrail.cases.yaml": caseFile(
      "tool: issue_refnd, expect: block",
      "tool: drop_table, expect: block, reasons: [unknown_tool]",
      "tool: get_order, expect: allow",
      "tool: issue_refund, expect: hold, reasons: [rule: issue_refund/amount/polcy]",
      "tool: issue_refund, expect: hold, fixtures: { billing-production: { by_check: { own: {} } } }",
    ),
  });
  const { code, stdout, stderr } = await cli(["test"], { cwd });
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr.match(/(?<=cases.yaml:)\d+/g)).toEqual(["3", "6", "7"]);
});

test("numbers keep their digits, the clock is fixed, and a case may override merged args", async () => {
  const rules = `tools:
  pay:
    args:
      amount: { policy: amount <= 9007199254740992 }
      due: { policy: timestamp(due) > now }
`;
  const cases = `schema_version: 1
now: 2020-01-01T00:00:00Z
cases:
  - &base { name: a, tool: pay, args: { amount: 9007199254740992, due: 2020-01-02 }, expect: allow }
  - { <<: *base, name: b, args: { amount: 9007199254740993, due: 2020-01-02 }, expect: hold }
  - { <<: *base, name: c, now: 2020-01-03, expect: hold }
`;
  expect(await findings(rules, cases, "--strict")).toEqual({ code: 0, found: [], untested: [] });
});

describe("fixtures", () => {
  test("a lookup without one fails a case that expects the block, also in a `let`", async () => {
    const rules = `tools:
  t:
    let: { order: { source: db, query: "SELECT 1 FROM orders WHERE id = :id" } }
    args: { id: { policy: size(order) > 0 } }
`;
    const { code, found } = await findings(
      rules,
      caseFile("tool: t, args: { id: 7 }, expect: block, reasons: [source_unavailable]"),
    );
    expect([code, found.map(({ message }) => message)]).toEqual([
      1,
      [expect.stringContaining("no fixture answers `order` on `db` with id = 7.")],
    ]);
  });

  test("`by_value` is keyed by the checked argument, whatever the query binds", async () => {
    const check = (where) =>
      `ground: { checks: [{ source: db, query: "SELECT 1 FROM t WHERE ${where}" }] }`;
    const rules = `tools:
  t:
    args:
      a: { ${check("a = :value AND owner = :user")} }
      b: { ${check("b = :b AND owner = :user")} }
      c: { ${check("owner = :user")} }
`;
    const call = (c, outcome) =>
      `tool: t, args: { a: A, b: B, c: C }, context: { user: ann }, expect: ${outcome}, fixtures: { db: { by_value: { A: { n: 1 }, B: { n: 1 }, C: ${c} } } }`;
    const cases = caseFile(call("{ n: 1 }", "allow"), call("null", "block"));
    expect(await findings(rules, cases)).toMatchObject({ code: 0, found: [] });
  });

  test("a case's own go first, and an answer is unused only if no case gets it", async () => {
    const cases = `schema_version: 1
fixtures:
  db:
    by_value:
      A: { owner: ann }
      Z: { owner: ann }
x-other: &other { db: { by_check: { refund/id/check: { by_value: { B: { owner: bob } } } } } }
cases:
  - { name: a, tool: refund, args: { id: A, amount: 1 }, fixtures: *other, expect: allow }
  - { name: b, tool: refund, args: { id: B, amount: 1 }, fixtures: *other, expect: block }
  - { name: c, tool: refund, args: { id: A, amount: 1 }, fixtures: { db: { rows: [] } }, expect: block }
`;
    const { code, found } = await findings(REFUNDS, cases);
    expect([code, placed(found)]).toEqual([0, ["6 unused_fixture"]]);
  });
});

describe("a rule is tested", () => {
  const rules = `tools:
  t:
    args:
      note: { type: string, optional: true, policy: size(note) < 3 }
      n[]: { optional: true, policy: value > 0 }
      id:
        optional: true
        ground: { checks: [{ source: db, query: "SELECT 1 FROM t WHERE id = :value", when: id != "new" }] }
  never: { policy: "false" }
`;
  const lacking = async (...cases) =>
    (await findings(rules, caseFile(...cases))).untested.map((text) => text.slice(14, -1));

  test("not by a skip, a fault, a list that passes in part, or a failing case", async () => {
    expect(
      await lacking(
        "tool: t, args: { id: new }, expect: allow",
        "tool: t, args: { note: 5, id: A }, fixtures: { db: unavailable }, expect: block",
        "tool: t, args: { n: [1, -1] }, expect: hold",
        "tool: t, args: { note: ok }, expect: block",
      ),
    ).toEqual([
      "`t/note/policy` pass or fail",
      "`t/n[]/policy` pass",
      "`t/id/check` pass or fail",
      "`never/policy` fail",
    ]);
  });

  test("by a true and a false condition, whatever other rules say", async () => {
    expect(
      await lacking(
        "tool: t, args: { note: ok, n: [1, -1], id: A }, fixtures: { db: { rows: [] } }, expect: block",
        "tool: t, args: { note: long, n: [1, 2], id: A }, fixtures: { db: { rows: {} } }, expect: hold",
        "tool: never, expect: hold",
      ),
    ).toEqual([]);
  });
});

test("the fixture of the checked argument does not answer for the elements of a list", async () => {
  const check = "{ source: db, query: 'SELECT 1 FROM banned WHERE sku IN :skus', expect: absent }";
  const rules = `tools: { t: { args: { skus: {}, id: { ground: { checks: [${check}] } } } } }`;
  const call = "tool: t, args: { id: A, skus: [ok, bad] }";
  const cases = caseFile(
    `${call}, fixtures: { db: { by_value: { A: [], ok: [], bad: {} } } }, expect: block`,
    `${call}, fixtures: { db: { by_value: { A: [] } } }, expect: allow`,
  );
  const { found } = await findings(rules, cases);
  expect(placed(found.filter(({ severity }) => severity === "error"))).toEqual([
    "4 missing_fixture",
  ]);
});

test("a real Source is asked only with --live-sources, once for each lookup", async () => {
  const { url, requests } = await serve(({ url }) =>
    url === "/A" ? [200, { id: "A" }] : [500, {}],
  );
  const rules = `sources: { api: { adapter: http, url: "${url}" } }
tools:
  t: { args: { id: { ground: { checks: [{ source: api, path: "/{value}", match: [{ column: id, arg: id }] }] } } } }
`;
  const cases = caseFile(
    "tool: t, args: { id: A }, fixtures: { api: { rows: [] } }, expect: allow",
    "tool: t, args: { id: A }, fixtures: { api: unavailable }, expect: block",
    "tool: t, args: { id: B }, expect: block",
  );
  expect(placed((await findings(rules, cases)).found)).toEqual([
    "3 case_failed",
    "5 missing_fixture",
  ]);
  expect(requests).toEqual([]);
  const { found } = await findings(rules, cases, "--live-sources");
  expect(placed(found)).toEqual(["5 live_source_failed"]);
  expect(requests.map(({ url }) => url)).toEqual(["/A", "/B"]);
});

describe("JUnit XML", () => {
  const rules = "tools:\n  t: { args: { n: { policy: n < 5 } } }\n";
  const xmlOf = async (cases, ...flags) => {
    const { cwd, stdout } = await runCases(rules, cases, "--junit", "out/report.xml", ...flags);
    return { stdout, xml: read(cwd, "out/report.xml") };
  };

  test("keeps names as text", async () => {
    const name = String.raw`"</testcase>]]> & \"a\"\n\e[2J\0\ud800😀"`;
    const { xml, stdout } = await xmlOf(
      `schema_version: 1\ncases:\n  - { name: ${name}, tool: t, args: { n: 9 }, expect: allow }\n`,
    );
    expect(xml).toContain(
      'name="&#60;/testcase&#62;]]&#62; &#38; &#34;a&#34;&#10;\ufffd[2J\ufffd\ufffd😀" classname="t"',
    );
    expect(xml.match(/<\/?\w+/g).join(" ")).toBe(
      "<testsuites <testsuite <testcase <failure </failure </testcase </testsuite </testsuites",
    );
    expect(stdout).not.toContain("\u001b");
  });

  test("has a failure for whatever fails the command", async () => {
    const cases = caseFile("tool: t, args: { n: 1 }, expect: allow");
    expect((await xmlOf(cases)).xml).toContain('tests="1" failures="0"');
    expect((await xmlOf(cases, "--strict")).xml).toContain('tests="2" failures="1"');
    expect((await xmlOf("cases: [")).xml).toContain('<failure type="yaml_syntax"');
  });
});

test("the cases of the Console's demo test every rule", async () => {
  const { code, stdout } = await cli(["test", "examples/console/shop.yaml", "--strict"], {
    cwd: root,
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining("Rules tested: 6 of 6.")]);
});
