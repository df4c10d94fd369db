// The program that `loadModule` starts. It reads a module's path, and answers on descriptor 3.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { isJsonObject } from "./definitions.js";
import { exportedTools } from "./exported-tools.js";
import type { Answer } from "./module-definitions.js";

function answer(value: Answer): never {
  writeFileSync(3, JSON.stringify(value));
  process.exit(0);
}

function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/\s*\n\s*/g, " ").replace(/\.$/, "");
}

function threw(error: unknown): never {
  answer({ problem: `loading the module failed: ${messageOf(error)}` });
}

process.on("uncaughtException", threw);
const url = pathToFileURL(readFileSync(0, "utf8")).href;
const namespace = (await import(url).catch(threw)) as Record<string, unknown>;
// Outside a package of "type": "module", TypeScript is run as CommonJS.
const inner = namespace["default"];
try {
  answer({
    tools: await exportedTools(isJsonObject(inner) && inner["__esModule"] ? inner : namespace),
  });
} catch (error) {
  answer({ problem: messageOf(error) });
}
