import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { root } from "./support/scratch.js";

test("the refund demo shows an allowed, a held and a blocked call", () => {
  const output = execFileSync(process.execPath, ["--import", "tsx", "examples/refunds/demo.ts"], {
    cwd: root,
    encoding: "utf8",
  });
  expect(output.match(/^\w+/gm)).toEqual(["allow", "hold", "block"]);
});
