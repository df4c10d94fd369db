import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { cliPath, folderWith, root } from "../support/scratch.js";
import { typeErrors } from "../support/type-check.js";
import { blocksOf, read } from "./pages.js";

const page = read("docs/tutorial.md");

/** What the page's `npm install` leaves, from this checkout, with an `npx` that fetches nothing. */
function project() {
  const folder = folderWith({ "package.json": '{"type": "module"}' });
  const bin = join(folder, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  for (const name of /^npm install (.*)/m
    .exec(page)[1]
    .replace(/\/path\/to\/|-[\d.]+tgz/g, "")
    .split(" ")) {
    const target = name === "actionrail" ? root : join(root, "node_modules", name);
    symlinkSync(target, join(folder, "node_modules", name));
  }
  const programs = {
    npx: "",
    actionrail: `node "${cliPath}"`,
  };
  for (const [name, program] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\nexec ${program} "$@"\n`, { mode: 0o755 });
  const gitConfig = folderWith({ config: "[user]\nname = Rita\nemail = rita@example.com\n" });
  const env = {
    ...process.env,
    PATH: bin + delimiter + process.env.PATH,
    GIT_CONFIG_GLOBAL: join(gitConfig, "config"),
  };
  return { cwd: folder, env };
}

/** `…` is any lines where it stands alone, and otherwise any part of its line. */
function patternOf(shown) {
  const literal = RegExp.escape(shown).replaceAll("\\n", "\n");
  return new RegExp(`^${literal.replace(/^…\n/gm, "(?:.*\n)*").replaceAll("…", ".*")}$`);
}

test("the tutorial's commands print what it shows, and its files pass tsc", async () => {
  const options = project();
  const typed = ["generated/actionrail.ts"];
  for (const { language, text } of blocksOf(page)) {
    if (language === "console") {
      for (const step of text.split(/^\$ /m).slice(1)) {
        const [, command, shown] = /^(.*)\n([^]*)/.exec(step);
        const { stdout } = await promisify(execFile)("sh", ["-ec", command], options);
        expect(stdout, command).toMatch(patternOf(shown));
      }
    } else if (language !== "sh") {
      const [, name] = /^(?:\/\/|#) (\S+)\n/.exec(text);
      writeFileSync(join(options.cwd, name), text);
      if (language === "ts") typed.push(name);
    }
  }
  const files = typed.map((name) => [name, readFileSync(join(options.cwd, name), "utf8")]);
  expect(typeErrors(Object.fromEntries(files))).toEqual([]);
}, 300_000);
