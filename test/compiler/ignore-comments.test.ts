import { describe, expect, test } from "vitest";
import { check } from "../support/rules.js";

const IGNORE = "# actionrail-ignore: always_true";
const diagnosticsFor = (body) => check(`tools:\n  t:\n    ${body}\n`).diagnostics;
const codesFor = (body) => diagnosticsFor(body).map(({ code }) => code);

describe.each([
  ["LF", (text) => text],
  ["CRLF and a byte-order mark", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("with %s", (_, encode) => {
  const linesOf = (body) =>
    check(encode(`tools:\n  t:\n    ${body}`)).diagnostics.map(
      ({ code, file, at }) => `${code} ${file.position(at.start).line}`,
    );

  test.each([
    `policy: 1 < 2 ${IGNORE}`,
    `policy: "1 < 2" ${IGNORE} because it must`,
    `policy: 1 < 2 # a reason ${IGNORE}`,
    `policy: [1 < 2, 1 > 2] ${IGNORE}, always_false -- both, on purpose`,
    `${IGNORE}\n    policy: 1 < 2`,
    `${IGNORE}\n    # a reason\n\n    policy: 1 < 2`,
    `policy:\n      - ctx.a\n      ${IGNORE}\n      - 1 < 2`,
    `policy: >- ${IGNORE}\n      ctx.a &&\n      1 < 2\n`,
    `${IGNORE}\n    policy: |\n      ctx.a &&\n      1 < 2\n`,
    `policy: 1 < 2 &&\n      ctx.a ${IGNORE}`,
    `policy: "1 < 2 &&\n      ctx.a" ${IGNORE}`,
    `policy: ${IGNORE}\n      ctx.a &&\n      1 < 2`,
    `policy: [\n      ctx.a,\n      1 < 2, ${IGNORE}\n      ctx.b ]`,
  ])("%j is silenced", (body) => {
    expect(linesOf(body)).toEqual([]);
    expect(linesOf(body.replace("actionrail-", ""))).not.toEqual([]);
  });

  test.each([
    [`policy: 1 < 2 # actionrail-ignore: always_false`, 3],
    [`kind: read ${IGNORE}\n    policy: 1 < 2`, 4],
    [`policy: 1 < 2\n    ${IGNORE}`, 3],
    [`policy: ${IGNORE}\n      - 1 < 2`, 4],
    [`policy:\n      - 1 < 2 ${IGNORE}\n      - 2 < 3`, 5],
    [`policy:\n      - | ${IGNORE}\n        1 < 2\n      - 2 < 3`, 6],
    [`policy:\n      - |\n        1 < 2\n      - 2 < 3 ${IGNORE}`, 5],
    [`policy: { expr: 1 < 2, message: "${IGNORE}" }`, 3],
    [`policy: |\n      1 < 2 // ${IGNORE}`, 4],
    [`policy:\n      message: |\n        ${IGNORE}\n      expr: 1 < 2`, 6],
  ])("%j is not", (body, line) => {
    expect(linesOf(body)).toEqual([`always_true ${line}`]);
  });
});

test("the warnings of every phase can be silenced", () => {
  const body = `args:
      a: { ground: { checks: [] } } # actionrail-ignore: no_checks
      b:
        ground:
          checks:
            - source: db
              query: | # actionrail-ignore: like_placeholder
                SELECT 1 FROM t
                WHERE id LIKE :value`;
  expect(codesFor(body)).toEqual([]);
  expect(codesFor(body.replaceAll("actionrail-", ""))).toEqual(["no_checks", "like_placeholder"]);
});

test("an error is never silenced", () => {
  expect(codesFor("policy: wrong # actionrail-ignore: unknown_name")).toEqual([
    "unknown_name",
    "unknown_warning",
  ]);
});

test.each([
  [": always_true, alwaystrue", "alwaystrue", "Did you mean `always_true`?"],
  [": constructor", "constructor", "A warning shows its code in brackets."],
  [": syntax", "syntax", "Remove it from the comment."],
  ["", "# actionrail-ignore", "Write `# actionrail-ignore: CODE`."],
])("actionrail-ignore%s draws a warning", (codes, underlined, help) => {
  const diagnostics = diagnosticsFor(`policy: ctx.a # actionrail-ignore${codes}`);
  expect(
    diagnostics.map(({ file, at, help }) => [file.text.slice(at.start, at.end), help]),
  ).toEqual([[underlined, help]]);
});
