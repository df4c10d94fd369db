// Builds the parser and the validator ahead of time, so that no command pays for that at start.
import { readFileSync, writeFileSync } from "node:fs";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import peggy from "peggy";
import { rulesSchema } from "../compiler/read/rules-schema.js";

function write(path: string, source: string): void {
  writeFileSync(path, `// @ts-nocheck\n${source}`);
}

const grammar = readFileSync("grammar/expression.peggy", "utf8");
write(
  "grammar/expression.generated.ts",
  peggy.generate(grammar, { output: "source", format: "es" }),
);

// `unicode: false` keeps the validator free of imports: it only ever tests for empty text.
const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  allowUnionTypes: true,
  unicode: false,
  logger: false,
  code: { source: true, esm: true },
});
write(
  "compiler/read/rules-validator.generated.ts",
  standalone.default(ajv, ajv.compile(rulesSchema)),
);
