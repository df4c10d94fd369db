import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { root } from "./support/scratch.js";

/** Each part of the package, and what it may import. The first part that fits a path owns it. */
const parts = {
  "grammar/": [],
  "runtime/language/": ["runtime/", "big.js", "re2js", "lossless-json"],
  "runtime/sources/": [
    "runtime/",
    "runtime/language/",
    "grammar/",
    "node:",
    "undici",
    "pg",
    "postgres-array",
    "mysql2",
    "@modelcontextprotocol/client",
    "eventsource-parser",
  ],
  "runtime/store/": ["runtime/", "runtime/language/", "runtime/sources/", "node:", "kysely", "pg"],
  "runtime/adapters/": [
    "runtime/",
    "node:",
    "ai",
    "@openai/agents",
    "langchain",
    "@langchain/",
    "@mastra/core",
    "@modelcontextprotocol/",
  ],
  "runtime/testing/": ["runtime/"],
  "runtime/telemetry/": ["runtime/", "@opentelemetry/api"],
  "runtime/execute/async-context.node": ["node:async_hooks"],
  "runtime/": ["#async-context", "runtime/execute/async-context.node"],
  "compiler/": [
    "grammar/",
    "runtime/",
    "runtime/language/",
    "node:",
    "yaml",
    "ajv",
    "ts-morph",
    "prettier",
    "fastest-levenshtein",
    "libpg-query",
    "z3-solver",
    "@eslint-community/regexpp",
    "tsx",
  ],
  "console/": [
    "runtime/",
    "runtime/store/",
    "compiler/",
    "node:",
    "hono",
    "@hono/",
    "zod",
    "csv-stringify",
    "undici",
    "react",
    "@tanstack/",
    "wouter",
    "lucide-react",
  ],
  "generated/": ["actionrail/runtime"],
};

const partOf = (path) => Object.keys(parts).find((part) => path.startsWith(part));

function importsOf(file) {
  const { importedFiles } = ts.preProcessFile(readFileSync(join(root, file), "utf8"));
  return importedFiles.map(({ fileName }) =>
    fileName.startsWith(".") ? relative(root, join(root, dirname(file), fileName)) : fileName,
  );
}

test.each(Object.entries(parts))("%s imports only %j", (part, allowed) => {
  const files = readdirSync(join(root, part.split("/")[0]), { recursive: true })
    .map((name) => `${part.split("/")[0]}/${name}`)
    .filter((file) => /\.tsx?$/.test(file) && partOf(file) === part);
  const isAllowed = (path) =>
    partOf(path)
      ? [part, ...allowed].includes(partOf(path))
      : allowed.some((name) => path.startsWith(name));
  expect(files).not.toEqual([]);
  expect(
    files.flatMap((file) =>
      importsOf(file)
        .filter((path) => !isAllowed(path))
        .map((path) => `${file}: ${path}`),
    ),
  ).toEqual([]);
});
