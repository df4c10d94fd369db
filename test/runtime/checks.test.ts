import { Decimal } from "actionrail";
import { describe, expect, test } from "vitest";
import { checkOf } from "../support/rules.js";

const FAILED = "block: grounding_failed";
const ERROR = "block: evaluation_error";

async function matches(item, rows, { args = {}, ctx = {} } = {}) {
  const options = { args: { other: {} }, now: () => new Date("2026-03-31T00:00:00Z") };
  const decide = await checkOf({ match: [item].flat() }, () => rows, options);
  return decide({ id: "x", ...args }, ctx);
}

describe("a column match", () => {
  test.each([
    ["eq", "a", "a", "A"],
    ["eq", 42, "42", "042"],
    ["eq", "42", 42n, 42.5],
    ["eq", "9007199254740993", 9007199254740993n, 9007199254740992n],
    ["eq", true, 1, 2],
    ["eq", false, 0, "false"],
    ["eq", null, null, ""],
    ["eq", "2026-01-01T01:00:00+01:00", "2026-01-01 00:00:00", "2026-01-01 01:00:00"],
    ["eq", "2026-01-01", new Date("2026-01-01T00:00:00Z"), new Date(1)],
    ["ne", "a", "b", null],
    ["ne", "2026-01-01", "2026-01-01T01:30:00+0100", "2026-01-01T01:30:00+0130"],
    ["ne", "0001-01-01", "0001-01-02", "0001-01-01 00:00:00"],
    ["ne", "9999-12-31T23:59:59.999999999Z", "9999-12-31", "9999-12-31 23:59:59.999999999"],
    ["ne", "a", "", 1],
    ["ne", 42, "43", "042"],
    ["ne", true, 0, 2],
    ["ne", null, "", null],
    ["lt", 200, 199.99, 200],
    ["lte", 200, 200, new Decimal("200.000000000000000001", 200)],
    ["lte", 200, -5, "150"],
    ["lte", 200, 0, null],
    ["gt", 0, 1, true],
    ["gte", "2026-01-01", "2026-01-01T00:00:00Z", "2026-01-01T00:30:00+01:00"],
    ["lte", "m", "a", "1000.00"],
    ["in", ["a", 1], "1", "b"],
    ["not_in", ["a"], "b", null],
    ["not_in", ["a"], "b", 1],
    ["not_in", [], "b", null],
    ["contains", "admin", "the admin", "user"],
    ["contains", "admin", ["admin"], ["superadmin"]],
    ["contains", "admin", '["admin"]', '["superadmin"]'],
    ["contains", "admin", ' ["admin"]', ' ["superadmin"]'],
    ["contains", "admin", "admin", Buffer.from("admin")],
    ["contains", 1, [1], "a1"],
  ])("%s %j passes %o and not %o", async (op, value, passing, failing) => {
    const item = { column: "c", op, value };
    expect(await matches(item, [{ c: passing }])).toBe("allow");
    expect(await matches(item, [{ c: passing }, { c: failing }])).toBe(FAILED);
    expect(await matches(item, [])).toBe(FAILED);
  });

  test.each([[null], [""], [[]], [{}], ["[]"], ["{}"]])("%j is empty", async (c) => {
    expect(await matches({ column: "c", op: "empty" }, [{ c }])).toBe("allow");
    expect(await matches({ column: "c", op: "set" }, [{ c }])).toBe(FAILED);
  });

  test.each([0, false, " ", ["a"], { a: 1 }, "[1]", '{"a":1}', Buffer.from("[]")])(
    "%j is set",
    async (c) => {
      expect(await matches({ column: "c", op: "set" }, [{ c }])).toBe("allow");
      expect(await matches({ column: "c", op: "empty" }, [{ c }])).toBe(FAILED);
    },
  );

  test("JSON has one size, whether it comes as text or not", async () => {
    for (const c of [["a"], '["a"]', '{"a": 1}', "["]) {
      expect(await matches({ expr: "size(row.c) == 1" }, [{ c }])).toBe("allow");
    }
    expect(await matches({ expr: "size(string(row.c)) == 2" }, [{ c: "[]" }])).toBe("allow");
    expect(await matches({ expr: "size(row.c) == 5" }, [{ c: '"[a]"' }])).toBe("allow");
  });

  test("a missing column is an error, not a NULL", async () => {
    for (const column of ["c", "constructor", "meta.c"]) {
      expect(await matches({ column, op: "empty" }, [{ meta: {} }])).toBe(ERROR);
    }
  });

  test("follows a dotted path through objects, lists and JSON text", async () => {
    const item = { column: "meta.owners.0.id", value: "9007199254740993" };
    expect(await matches(item, [{ meta: '{"owners": [{"id": 9007199254740993}]}' }])).toBe("allow");
    expect(await matches(item, [{ meta: '{"owners": [{"id": 9007199254740992}]}' }])).toBe(FAILED);
    expect(await matches(item, [{ meta: null }])).toBe(FAILED);
    expect(await matches(item, [{ meta: "{" }])).toBe(ERROR);
  });

  test.each([
    ["a.b", { "a.b": 2, a: { b: 1 } }, FAILED],
    ["a.01", { a: { 1: 1, "01": 2 } }, FAILED],
    ["a.1", { a: [2, 1] }, "allow"],
    ["a.1e0", { a: [2, 1] }, ERROR],
  ])("reads %s in %j as nothing but what it names", async (column, row, expected) => {
    expect(await matches({ column, value: 1 }, [row])).toBe(expected);
  });

  test("compares with the context, another argument and the clock", async () => {
    const rows = [{ owner: "u", total: 10, at: "2026-03-01 00:00:00" }];
    const owner = { column: "owner", ctx: "user" };
    expect(await matches(owner, rows, { ctx: { user: "u" } })).toBe("allow");
    expect(await matches(owner, [], { ctx: { user: ["u"] } })).toBe("block: missing_context");
    expect(
      await matches({ column: "owner", op: "in", ctx: "team" }, rows, {
        ctx: { team: ["v", "u"] },
      }),
    ).toBe("allow");
    const total = { column: "total", op: "gte", arg: "other" };
    expect(await matches(total, rows, { args: { other: 10 } })).toBe("allow");
    expect(await matches(total, rows, { args: { other: "5" } })).toBe(FAILED);
    expect(await matches(total, rows)).toBe("block: invalid_argument");
    expect(await matches({ column: "at", op: "gte", now: "-30d" }, rows)).toBe("allow");
    expect(await matches({ column: "at", op: "gt", now: "-30d" }, rows)).toBe(FAILED);
  });

  test("refuses an id that JSON.parse may have rounded", async () => {
    const rows = [{ owner: 9007199254740992n }];
    expect(await matches({ column: "owner", ctx: "user" }, rows, { ctx: { user: 2 ** 53 } })).toBe(
      "block: missing_context",
    );
  });
});

describe("the other forms", () => {
  test.each([
    [{}, [false, true, true]],
    [{ expect: "absent" }, [true, false, false]],
    [{ match: [{ rows: "lte", value: 1 }] }, [true, true, false]],
    [{ match: [{ rows: "lte", value: 1 }], expect: "row" }, [false, true, false]],
    [{ match: [{ rows: "ne", value: 1 }] }, [true, false, true]],
    [
      {
        match: [
          { rows: "lte", value: 1 },
          { column: "n", value: 1 },
        ],
      },
      [false, true, false],
    ],
    [{ match: [{ expr: "row.n == 1" }] }, [false, true, false]],
    [{ match: [{ expr: "rows[0].n == 1" }] }, [false, true, true]],
    [{ match: [{ expr: "sum(rows.map(r, r.n)) < 3" }] }, [false, true, false]],
    [
      { match: [{ expr: "sum(rows.map(r, r.n)) < 3" }, { rows: "gte", value: 0 }] },
      [true, true, false],
    ],
    [
      { match: [{ expr: "rows.all(row, row.n > 0)" }, { rows: "gte", value: 0 }] },
      [true, true, true],
    ],
  ])("%j on none, one and two rows", async (check, allowed) => {
    const decide = await checkOf(check, ({ params }) =>
      [{ n: 1 }, { n: 2 }].slice(0, params.value),
    );
    const verdicts = await Promise.all([0, 1, 2].map((id) => decide({ id })));
    expect(verdicts).toEqual(allowed.map((passes) => (passes ? "allow" : FAILED)));
  });

  test("`on_fail: hold` softens a mismatch, never an error", async () => {
    const answers = { wrong: [{ n: 2 }], null: [{ n: null }] };
    const decide = await checkOf(
      { on_fail: "hold", match: [{ expr: "row.n != 2" }] },
      ({ params }) => answers[params.value],
    );
    expect(await decide({ id: "wrong" })).toBe("hold: grounding_failed");
    expect(await decide({ id: "null" })).toBe(ERROR);
    expect(await decide({ id: "down" })).toBe("block: source_unavailable");
  });
});
