import type { Diagnostic } from "../../compiler/diagnostics/diagnostics.js";
import { renderText } from "../../compiler/diagnostics/render.js";

export interface JunitCase {
  readonly name: string;
  readonly group: string;
  readonly file: string;
  readonly line: number;
  readonly seconds: number;
  /** Empty if it passed. */
  readonly errors: readonly Diagnostic[];
}

/** XML 1.0 cannot hold these, even as character references. */
const UNWRITABLE = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

export function renderJunit(name: string, cases: readonly JunitCase[]): string {
  const totals = attributes({
    name,
    tests: cases.length,
    failures: cases.filter(({ errors }) => errors.length > 0).length,
    errors: 0,
    time: cases.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3),
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite ${totals}>`,
    ...cases.flatMap(testcase).map((line) => `    ${line}`),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function testcase({ name, group, file, line, seconds, errors }: JunitCase): string[] {
  const tag = `testcase ${attributes({ name, classname: group, file, line, time: seconds.toFixed(3) })}`;
  const [first] = errors;
  if (!first) return [`<${tag}/>`];
  const text = escaped(errors.map((error) => renderText(error)).join("\n\n"), /[&<>]/g);
  return [
    `<${tag}>`,
    `  <failure ${attributes({ type: first.code, message: first.message })}>${text}</failure>`,
    "</testcase>",
  ];
}

/** A parser would turn a bare line break or tab in an attribute into a space. */
function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(String(value), /[&<>"\t\n\r]/g)}"`)
    .join(" ");
}

function escaped(text: string, special: RegExp): string {
  return text.replace(UNWRITABLE, "\ufffd").replace(special, (one) => `&#${one.charCodeAt(0)};`);
}
