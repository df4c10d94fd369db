// One contender. It answers each message with the nanoseconds that a decision took in one round.
import { scenarios } from "./scenarios/index.js";

const [name = "", contender = "", settings = "{}"] = process.argv.slice(2);
const round = await scenarios[name]?.contenders[contender]?.(
  JSON.parse(settings) as Record<string, string>,
);
if (!round) throw new Error(`There is no contender ${contender} in ${name}.`);

process.on("message", () => void Promise.resolve(round()).then((nanos) => process.send?.(nanos)));
process.on("disconnect", () => process.exit());
process.send?.("ready");
