import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { root } from "../support/scratch.js";

const require = createRequire(import.meta.url);

/** An `if` only picks a branch, so an editor offers none of its keys. */
function undescribed(node, path = "") {
  if (typeof node !== "object" || node === null) return [];
  const keys = Object.entries(node.properties ?? {}).filter(([, key]) => !key.description);
  return [
    ...keys.map(([name]) => `${path}/${name}`),
    ...Object.entries(node).flatMap(([key, child]) =>
      key === "if" ? [] : undescribed(child, `${path}/${key}`),
    ),
  ];
}

describe.each([
  ["rules", "yaml"],
  ["cases", "cases.yaml"],
])("%s.schema.json", (kind, extension) => {
  const path = require.resolve(`actionrail/${kind}.schema.json`);
  const schema = require(path);

  test("is in dist, and describes every key", () => {
    expect(path).toBe(join(root, `dist/${kind}.schema.json`));
    expect(undescribed(schema)).toEqual([]);
  });

  test.each(["refunds", "retail"])("accepts the %s example, but no stray key", (name) => {
    const validate = new Ajv({ logger: false }).compile(schema);
    const text = readFileSync(join(root, `examples/${name}/${name}.${extension}`), "utf8");
    const data = parse(text, { merge: true });
    expect([validate(data), validate.errors]).toEqual([true, null]);
    expect(validate({ ...data, stray: 1 })).toBe(false);
  });
});
