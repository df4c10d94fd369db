// Builds the parser and the validators ahead of time, so that no command pays for that at start,
// and the program of SQLite's child process.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { buildSync } from "esbuild";
import peggy from "peggy";
import { casesSchema } from "../compiler/read/cases-schema.js";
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
mkdirSync("dist", { recursive: true });
for (const [name, schema] of Object.entries({ rules: rulesSchema, cases: casesSchema })) {
  write(
    `compiler/read/${name}-validator.generated.ts`,
    standalone.default(ajv, ajv.compile(schema)),
  );
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
}

const [child] = buildSync({
  entryPoints: ["runtime/sources/sqlite/child-main.ts"],
  bundle: true,
  minify: true,
  platform: "node",
  write: false,
}).outputFiles;
write(
  "runtime/sources/sqlite/child-main.generated.ts",
  `export const program: string = ${JSON.stringify(child?.text)};\n`,
);
