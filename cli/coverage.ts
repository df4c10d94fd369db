import {
  coverageOf,
  type Coverage,
  type ToolCoverage,
} from "../compiler/analyze/coverage/index.js";
import { checkFile } from "../compiler/index.js";
import { visible } from "../runtime/visible.js";
import { counted } from "./counted.js";
import { printDiagnostics } from "./print-diagnostics.js";
import { readText } from "./read-text.js";

export interface CoverageOptions {
  readonly strict?: boolean;
  readonly format: "text" | "json";
}

type Row = readonly [tool: string, argument: string, protection: string];

const GAP = "UNPROTECTED";
const ACCEPTED = "accepted unchecked";

export async function coverage(path: string, { strict, format }: CoverageOptions): Promise<number> {
  const { ir, definitions, diagnostics } = await checkFile(path, readText);
  printDiagnostics(diagnostics, ir ? "text" : format);
  if (!ir) return 1;
  const found = coverageOf(ir, definitions);
  console.log(format === "json" ? JSON.stringify(found) : describe(found));
  return strict && found.gaps.length > 0 ? 1 : 0;
}

function describe(found: Coverage): string {
  const rows = table([["Tool", "Argument", "Protection"], ...found.tools.flatMap(rowsOf)]);
  return [...rows, "", ...summary(found), ...unknowns(found)].map(visible).join("\n");
}

function rowsOf({ name, status, rules, arguments: args }: ToolCoverage): Row[] {
  const labels = (ids: readonly string[]): string =>
    ids.map((id) => id.slice(name.length + 1)).join(", ");
  if (status === "read") return [[name, "", "kind: read"]];
  if (status === "held" || status === "blocked") return [[name, "", `every call is ${status}`]];
  if (status === "unprotected") return [[name, "", `${GAP}: no rule, so every call is allowed`]];
  if (args.length === 0) return [[name, "", status === "accepted" ? ACCEPTED : labels(rules)]];
  return args.map((arg, i) => [
    i === 0 ? name : "",
    arg.path,
    { protected: labels(arg.rules), accepted: ACCEPTED, unprotected: GAP }[arg.status],
  ]);
}

function table(given: readonly Row[]): string[] {
  const rows = given.map((row) => row.map(visible));
  const widths = [0, 1].map((i) =>
    rows.reduce((most, row) => Math.max(most, row[i]?.length ?? 0), 0),
  );
  return rows.map((row) => row.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join("  "));
}

function summary({ gaps }: Coverage): string[] {
  if (gaps.length === 0) return ["No gap found."];
  const tools = gaps.filter(({ argument }) => argument === undefined).length;
  const args = gaps.length - tools;
  const lines = [`Found ${counted(gaps.length, "gap")}.`];
  if (tools > 0)
    lines.push(
      `${counted(tools, "tool")} without a rule: write one, or \`kind: read\`, or \`unruled: hold\`.`,
    );
  if (args > 0)
    lines.push(
      `${counted(args, "argument")} that no rule reads: write a rule, or accept any value with \`policy: true\`.`,
    );
  return lines;
}

function unknowns({ hasDefinitions, unruled, tools }: Coverage): string[] {
  if (!hasDefinitions) {
    const fate = { allow: "allowed", hold: "held", block: "blocked" }[unruled];
    return [
      "Without `definitions`, only the tools and arguments that this file names are known.",
      `Any other argument is unchecked, and a call to any other tool is ${fate}.`,
    ];
  }
  return tools
    .filter(
      (tool) => !tool.argumentsKnown && ["protected", "accepted", "partial"].includes(tool.status),
    )
    .map(({ name }) => `\`${name}\` may take arguments that its definition does not list.`);
}
