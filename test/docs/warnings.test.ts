import { expect, test } from "vitest";
import { caseEntries } from "../../compiler/diagnostics/case-entries.js";
import { catalogue } from "../../compiler/diagnostics/catalogue.js";
import { check } from "../support/rules.js";
import { cli, folderWith } from "../support/scratch.js";
import { blocksOf, read } from "./pages.js";

const page = read("docs/warnings.md");
const [weak, printed, silenced] = blocksOf(page).map(({ text }) => text);

test("the first example compiles, with the warning shown", async () => {
  const cwd = folderWith({ "rules.yaml": weak });
  expect(await cli(["compile", "rules.yaml"], { cwd })).toMatchObject({
    code: 0,
    stderr: `${printed}\n1 warning\n`,
  });
});

test("each comment of the second silences a warning", () => {
  expect(check(silenced).diagnostics).toEqual([]);
  expect(check(silenced.replaceAll("actionrail-", "")).diagnostics).toHaveLength(3);
});

test("the page names every warning about a rule file", () => {
  const warnings = Object.keys(catalogue).filter(
    (code) => catalogue[code].severity === "warning" && !(code in caseEntries),
  );
  expect(warnings.filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
});
