// Runs each scenario's contenders in processes of their own, in interleaved rounds, and prints ratios.
import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { machine, median } from "./figures.js";
import { work, type Measured } from "./scenario.js";
import { scenarios } from "./scenarios/index.js";

const ROUNDS = 15;
const NO_TELEMETRY = {
  MASTRA_TELEMETRY_DISABLED: "1",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
};

async function ask(worker: ChildProcess): Promise<Measured> {
  worker.send("round");
  const [answer] = (await once(worker, "message")) as [number | Measured];
  return typeof answer === "number" ? { nanos: answer } : answer;
}

function rounded(value: number, digits: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: digits });
}

function timeText(nanos: number): string {
  const power = Math.min(3, Math.floor(Math.log10(nanos) / 3));
  return `${rounded(nanos / 1000 ** power, 3)} ${["ns", "µs", "ms", "s "][power]}`;
}

const wanted = process.argv.slice(2);
mkdirSync(work, { recursive: true });
console.log(`${machine}. Each ratio is a time over the first one.`);

for (const [name, scenario] of Object.entries(scenarios)) {
  if (wanted.length > 0 && !wanted.some((prefix) => name.startsWith(prefix))) continue;
  const stage = await scenario.prepare();
  const contenders = [];
  for (const contender of Object.keys(scenario.contenders)) {
    const worker = fork(
      new URL("worker.ts", import.meta.url),
      [name, contender, JSON.stringify(stage.settings)],
      {
        env: { ...process.env, ...NO_TELEMETRY },
      },
    );
    worker.on("exit", (code) => code && process.exit(code));
    await once(worker, "message");
    contenders.push({ contender, worker, rounds: [] as Measured[] });
  }
  const { rounds: count = ROUNDS } = scenario;
  // A further third, at first, warms up.
  for (let round = -Math.floor(count / 3); round < count; round++) {
    for (const { worker, rounds } of contenders) {
      const measured = await ask(worker);
      if (round >= 0) rounds.push(measured);
    }
  }
  console.log(`\n${name}: ${scenario.about}`);
  const first = contenders[0]?.rounds ?? [];
  for (const { contender, worker, rounds } of contenders) {
    const ratio = median(rounds.map(({ nanos }, i) => nanos / (first[i]?.nanos ?? NaN)));
    const megabytes = Math.max(...rounds.map((one) => one.megabytes ?? 0));
    const columns = [
      timeText(median(rounds.map(({ nanos }) => nanos))),
      rounds === first ? "" : `${rounded(ratio, 3)}x`,
      megabytes > 0 ? `${Math.round(megabytes)} MB` : "",
    ];
    console.log(
      `  ${contender.padEnd(40)}${columns.map((column) => column.padStart(10)).join("")}`.trimEnd(),
    );
    worker.disconnect();
    await once(worker, "exit");
  }
  await stage.stop?.();
}
