// Runs each scenario's contenders in processes of their own, in interleaved rounds, and prints ratios.
import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { cpus } from "node:os";
import { scenarios } from "./scenarios/index.js";

const WARM_UP_ROUNDS = 3;
const ROUNDS = 15;

async function ask(worker: ChildProcess): Promise<number> {
  worker.send("round");
  const [nanos] = (await once(worker, "message")) as [number];
  return nanos;
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

const wanted = process.argv.slice(2);
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}. Median of ${ROUNDS} rounds.`,
);

for (const [name, scenario] of Object.entries(scenarios)) {
  if (wanted.length > 0 && !wanted.some((prefix) => name.startsWith(prefix))) continue;
  const stage = await scenario.prepare();
  const contenders = [];
  for (const contender of Object.keys(scenario.contenders)) {
    const worker = fork(new URL("worker.ts", import.meta.url), [
      name,
      contender,
      JSON.stringify(stage.settings),
    ]);
    worker.on("exit", (code) => code && process.exit(code));
    await once(worker, "message");
    contenders.push({ contender, worker, rounds: [] as number[] });
  }
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const { worker, rounds } of contenders) {
      const nanos = await ask(worker);
      if (round >= 0) rounds.push(nanos);
    }
  }
  console.log(`\n${name}: ${scenario.about}`);
  const ours = contenders[0]?.rounds ?? [];
  for (const { contender, worker, rounds } of contenders) {
    const ratio = median(rounds.map((nanos, i) => nanos / (ours[i] ?? NaN)));
    const time = `${Math.round(median(rounds)).toLocaleString("en").padStart(10)} ns`;
    console.log(
      `  ${contender.padEnd(42)}${time}${rounds === ours ? "" : `   ActionRail is ${ratio.toFixed(1)}x as fast`}`,
    );
    worker.disconnect();
    await once(worker, "exit");
  }
  await stage.close?.();
}
