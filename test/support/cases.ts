import { cli, folderWith } from "./scratch.js";

/** Runs a bare `actionrail test` on these two files. */
export async function runCases(rules, cases, ...flags) {
  const cwd = folderWith({ "actionrail.yaml": rules, "actionrail.cases.yaml": cases });
  return { cwd, ...(await cli(["test", ...flags], { cwd })) };
}

/** The diagnostics of a run. Those of the rule file are left out, but for its untested rules. */
export async function findings(rules, cases, ...flags) {
  const { code, stdout } = await runCases(rules, cases, "--format", "json", ...flags);
  const all = JSON.parse(stdout);
  return {
    code,
    found: all.filter(({ file }) => file === "actionrail.cases.yaml"),
    untested: all.filter(({ code }) => code === "untested_rule").map(({ message }) => message),
  };
}

export const caseFile = (...cases) =>
  `schema_version: 1\ncases:\n${cases.map((one, i) => `  - { name: case ${i + 1}, ${one} }\n`).join("")}`;
