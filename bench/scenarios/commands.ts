// Whole processes, by the wall clock, with the most memory that each took.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import type { Call } from "../policy-job.js";
import {
  command,
  compileRules,
  seededRandom,
  work,
  type Round,
  type Scenario,
} from "../scenario.js";
import { paymentCall, paymentTools, rulesOf } from "./policy.js";

const REPORT_MEMORY =
  'data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,String(process.resourceUsage().maxRSS)))';
/** A process starts with its parent's peak of memory, so the parent must be a small one. */
const VIA_SHELL = ["-c", '"$@"; exit $?', "sh"];
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** `check` gets what it printed. If that gives a number, it is the time in place of the process's own. */
function running(
  args: string[],
  check: (printed: string) => boolean | number,
  input?: string,
): Round {
  return () => {
    const files = [
      input === undefined ? "ignore" : openSync(work + input, "r"),
      openSync(`${work}printed`, "w"),
    ] as const;
    const started = performance.now();
    const { status, output } = spawnSync(
      "sh",
      [...VIA_SHELL, process.execPath, "--import", REPORT_MEMORY, ...args],
      {
        cwd: work,
        stdio: [...files, "ignore", "pipe"],
      },
    );
    const nanos = (performance.now() - started) * 1e6;
    for (const file of files) if (file !== "ignore") closeSync(file);
    const checked = status === 0 && check(readFileSync(`${work}printed`, "latin1"));
    if (!checked) throw new Error(`Wrong answer from ${args.join(" ")}.`);
    return { nanos: checked === true ? nanos : checked, megabytes: Number(output[3]) / 1024 };
  };
}

function paymentRules(count: number, raisedBy = 0): object {
  const tools = Object.keys(paymentTools(count)).map(
    (tool, i) => [tool, rulesOf({ kind: "payment", limit: 100 + i + raisedBy })] as const,
  );
  return { tools: Object.fromEntries(tools) };
}

function paymentCalls(count: number): Call[] {
  const random = seededRandom();
  return Array.from({ length: count }, () => paymentCall("pay_0", 100, random));
}

function write(name: string, data: object): void {
  writeFileSync(work + name, JSON.stringify(data));
}

function countOf(part: string, printed: string): number {
  let count = 0;
  for (let at = -1; (at = printed.indexOf(part, at + 1)) !== -1;) count++;
  return count;
}

/** The same job at two sizes, the second ten times the first. */
function growth(
  about: string,
  small: number,
  prepare: (size: number) => void,
  run: (size: number) => Round,
): Scenario {
  const sizes = [small, 10 * small];
  return {
    about,
    rounds: 3,
    prepare: () => (sizes.forEach(prepare), Promise.resolve({ settings: {} })),
    contenders: Object.fromEntries(
      sizes.map((size) => [size.toLocaleString("en") + " of them", () => run(size)]),
    ),
  };
}

const compiled = (printed: string): boolean => printed.startsWith("Compiled");
const firstDecision = (imports: string, decide: string): string[] => [
  "--input-type=module",
  "--eval",
  `const call = { amount: 5, currency: "USD", quantity: 1, method: "card", role: "agent" }, started = performance.now();
  ${imports}; const allowed = ${decide}, nanos = (performance.now() - started) * 1e6; if (allowed) console.log(nanos);`,
];

export const commandScenarios: Record<string, Scenario> = {
  "compile-refunds": {
    about: "compile the refund rules",
    rounds: 7,
    prepare: () => Promise.resolve({ settings: {} }),
    contenders: {
      ActionRail: () =>
        running(
          [command, "compile", here("../../examples/refunds/refunds.yaml"), "--out", "."],
          compiled,
        ),
      "only loading ts-morph and Prettier": () =>
        running(
          ["--input-type=module", "--eval", 'await import("ts-morph"); await import("prettier")'],
          () => true,
        ),
    },
  },
  "compile-tools": growth(
    "compile tools of six clauses",
    100,
    (size) => write(`tools${size}.yaml`, paymentRules(size)),
    (size) => running([command, "compile", `tools${size}.yaml`, "--out", "."], compiled),
  ),
  "first-decision": {
    about: "from the first import to the first decision, with 200 tools",
    prepare() {
      const module = fileURLToPath(compileRules("first", paymentRules(200)));
      buildSync({ entryPoints: [module], outfile: `${work}first.js`, format: "esm" });
      buildSync({
        entryPoints: [here("../peers/cel.ts")],
        outfile: here("../peers/.work/cel.js"),
        format: "esm",
        bundle: true,
        packages: "external",
      });
      return Promise.resolve({ settings: {} });
    },
    contenders: {
      ActionRail: () =>
        running(
          firstDecision(
            'const [{ ActionRuntime }, { default: rules }] = await Promise.all([import("actionrail"), import("./first.js")])',
            'new ActionRuntime(rules).decide("pay_7", call, call).outcome === "allow"',
          ),
          Number,
        ),
      "@marcbachmann/cel-js": () =>
        running(
          firstDecision(
            'const { default: cel } = await import("../peers/.work/cel.js")',
            'Array.from({ length: 200 }, (_, i) => cel.compile({ kind: "payment", limit: 100 + i }))[7](call)',
          ),
          Number,
        ),
    },
  },
  "wide-decide": growth(
    "decide lines of JSON",
    100_000,
    (size) => {
      write("one.yaml", paymentRules(1));
      writeFileSync(
        `${work}calls${size}`,
        paymentCalls(size)
          .map((call) => JSON.stringify(call))
          .join("\n"),
      );
    },
    (size) => {
      const allowed = paymentCalls(size).filter((call) => call.allowed).length;
      const check = (printed: string): boolean =>
        countOf('"outcome":"allow","covered":true,"reasons"', printed) === allowed;
      return running([command, "decide", "one.yaml"], check, `calls${size}`);
    },
  ),
  "wide-test": growth(
    "test cases",
    500,
    (size) => {
      write("one.yaml", paymentRules(1));
      const cases = paymentCalls(size).map(({ tool, args, ctx, allowed }, i) => ({
        name: `case ${i}`,
        tool,
        args,
        context: ctx,
        expect: allowed ? "allow" : "hold",
      }));
      write(`cases${size}.yaml`, { schema_version: 1, cases });
    },
    (size) => running([command, "test", "one.yaml", "--cases", `cases${size}.yaml`], () => true),
  ),
  "wide-diff": growth(
    "diff tools, each with a higher limit",
    10,
    (size) =>
      [0, 1].forEach((raised) => write(`diff${size}-${raised}.yaml`, paymentRules(size, raised))),
    (size) =>
      running([command, "diff", `diff${size}-0.yaml`, `diff${size}-1.yaml`], (printed) =>
        printed.includes(`Tools: ${size} looser.`),
      ),
  ),
};
