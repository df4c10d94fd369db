import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { root } from "./support/scratch.js";

const contents = `
  export { ActionRuntime, trustedContext } from "actionrail";
  export { default as refunds, guardIssueRefund } from "./generated/refunds.ts";`;

async function bundle(options) {
  // Without the repository's tsconfig, which leads `#async-context` to the source.
  const settings = { bundle: true, minify: true, write: false, metafile: true, tsconfigRaw: "{}" };
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: root },
    ...settings,
    ...options,
  });
  return { code: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}

test("a generated module and the core bundle to under 10 kB gzipped, with no library", async () => {
  const { code, inputs } = await bundle({ platform: "node", format: "esm" });
  expect(gzipSync(code).length).toBeLessThan(10_000);
  expect(inputs.filter((path) => /node_modules|compiler|grammar|sources|store/.test(path))).toEqual(
    [],
  );
});

test("the core runs without Node, where context that it cannot carry blocks", async () => {
  const { code } = await bundle({ platform: "browser", format: "iife", globalName: "app" });
  const { ActionRuntime, trustedContext, refunds } = runInNewContext(`${code}; app`, {
    crypto,
    performance,
    setTimeout,
    clearTimeout,
    structuredClone,
  });
  const rail = new ActionRuntime(refunds, {
    sources: { "billing-production": () => [{ customer_id: "c", status: "delivered" }] },
  });
  const refund = async () =>
    (await rail.execute("issue_refund", { order_id: "o", amount: 5 }, undefined, () => {})).status;
  expect(await trustedContext({ customer_id: "c" }, refund)).toBe("ran");
  expect(await trustedContext({ customer_id: "c" }, () => Promise.resolve().then(refund))).toBe(
    "blocked",
  );
});
