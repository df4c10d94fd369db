import { readFileSync } from "node:fs";
import { fileURLToPath, URL } from "node:url";
import { defineConfig } from "vitest/config";

const { exports } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

// The package's own entry points lead to the source, so that a test never meets two copies of a class.
const alias = Object.entries(exports).map(([subpath, target]) => ({
  find: new RegExp(`^actionrail${subpath.slice(1).replace("*", "(.+)")}$`),
  replacement: fileURLToPath(
    new URL(target.replace("./dist/", "").replace(/\.js$/, ".ts"), import.meta.url),
  ).replace("*", "$1"),
}));

export default defineConfig({
  resolve: { alias: [...alias, { find: "#async-context", replacement: "node:async_hooks" }] },
  test: {
    // No framework may report home, or send a trace.
    env: {
      MASTRA_TELEMETRY_DISABLED: "1",
      OPENAI_AGENTS_DISABLE_TRACING: "1",
      LANGSMITH_TRACING: "false",
      LANGCHAIN_TRACING_V2: "false",
      DO_NOT_TRACK: "1",
    },
    include: ["test/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
