import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { diagnosticsOf, moduleOf } from "../support/rules.js";
import { folderWith, root, sqliteFile } from "../support/scratch.js";
import { typeErrors } from "../support/type-check.js";
import { blocksOf, read } from "./pages.js";

const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

// The tutorial's blocks are the files of one project, which its own test builds and type-checks.
const standalone = pages.filter((page) => page !== "docs/tutorial.md");

const blocks = (page, language) => blocksOf(read(page), language).map(({ text }) => text);

test("every TypeScript sample passes strict tsc", () => {
  const samples = standalone.flatMap((page) =>
    blocks(page, "ts").map((text, i) => [`${page.replace(/\W/g, "-")}-${i}.ts`, text]),
  );
  expect(samples).not.toEqual([]);
  expect(
    typeErrors({
      "generated/refunds.ts": read("generated/refunds.ts"),
      ...Object.fromEntries(samples),
    }),
  ).toEqual([]);
});

test.each(standalone.filter((page) => page !== "docs/rules.md" && blocks(page, "yaml").length > 0))(
  "the rules in %s compile",
  (page) => {
    expect(blocks(page, "yaml").flatMap((text) => diagnosticsOf(text))).toEqual([]);
  },
);

test("the README's sample gives the outcomes in its comments", async () => {
  const [[rules], [sample]] = [blocks("README.md", "yaml"), blocks("README.md", "ts")];
  const database = JSON.stringify(sqliteFile(read("examples/refunds/billing.sql")));
  const folder = folderWith({
    "generated/refunds.ts": await moduleOf(rules),
    "sample.ts": sample.replace('"billing.db"', database),
  });
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await import(join(folder, "sample.ts"));
  expect(log.mock.calls.flat()).toEqual(sample.match(/(?<=\/\/ )(?:allow|hold|block)/g));
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (text) =>
    (text.match(/^#+ .*/gm) ?? []).map((line) =>
      line
        .toLowerCase()
        .replace(/^#+ |[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const links = [
    ...read(page)
      .replace(/^```[^]*?^```|`.*?`/gm, "")
      .matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g),
  ];
  const broken = links.filter(([, path, anchor]) => {
    const target = read(path ? join(page, "..", path) : page);
    return anchor && !anchorsOf(target).includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
