import { execFileSync } from "node:child_process";
import { existsSync, mkdtempDisposableSync, realpathSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, normalize, relative, resolve } from "node:path";
import { parseDocument } from "yaml";
import { checkFile, type Checked } from "../../compiler/index.js";
import { either } from "../../compiler/diagnostics/entry.js";
import { isModule } from "../../compiler/read/module-definitions.js";
import { visible } from "../../runtime/visible.js";
import { warnOnce } from "../process.js";
import { describeFileError, readText } from "../read-text.js";
import { UsageError } from "../usage-error.js";

/**
 * Checks a rule file as it was at a revision, with the definitions of that revision. `formerly` is
 * its name then, where git cannot tell.
 */
export async function checkAtRevision(
  file: string,
  revision: string,
  formerly?: string,
): Promise<Checked> {
  const root = git(dirname(file), ["rev-parse", "--show-toplevel"]).trim();
  const tree = git(
    root,
    ["rev-parse", "--verify", "--end-of-options", `${revision}^{tree}`],
    `git has no revision \`${revision}\``,
  ).trim();
  const present = relative(root, join(realpathSync(dirname(file)), basename(file)));
  const path = formerly === undefined ? formerPath(root, tree, present) : relative(root, formerly);
  using scratch = mkdtempDisposableSync(join(tmpdir(), "actionrail-base-"));
  const copy = join(scratch.path, "tree");
  // With an index of its own, so that the repository is not touched.
  const inScratch = (args: string[]): string =>
    git(root, args, undefined, { GIT_INDEX_FILE: join(scratch.path, "index") });
  const existed = (name: string): boolean =>
    inScratch(["ls-files", "--", `:(literal)${name}`]) !== "";

  const readOld = (wanted: string): string => {
    const inside = relative(copy, wanted);
    if (inside.startsWith("..")) throw new Error("it is outside the repository");
    if (!existed(inside)) throw new Error(`it is not in ${revision}`);
    // A module may import any file of its revision, and the packages that are installed now.
    const isWhole = isModule(wanted);
    inScratch([
      "checkout-index",
      "--force",
      `--prefix=${copy}/`,
      ...(isWhole ? ["--all"] : ["--", inside]),
    ]);
    if (isWhole) linkPackages(root, copy, dirname(inside));
    return readText(wanted);
  };
  inScratch(["read-tree", tree]);
  const isNew = !existed(path);
  if (isNew) {
    if (formerly !== undefined) throw new UsageError(`${formerly} is not in ${revision}`);
    refuseUnseenMove(root, tree, file, revision);
    warnOnce(`${file} is not in ${revision}, so it is compared with no rules`);
  }
  const checked = await checkFile(join(copy, path), isNew ? () => "tools: {}" : readOld);
  // Diagnostics name the revision, as the copy is about to go.
  Object.assign(checked.file, { path: `${revision}:${path}` });
  return checked;
}

/** Taken for a new file, a moved one would come out as stricter whatever was done to its rules. */
function formerPath(root: string, tree: string, path: string): string {
  const moves = git(root, ["diff-index", "-M", "--diff-filter=R", "--name-status", "-z", tree]);
  for (const [, from = "", to = ""] of moves.matchAll(/R\d*\0(.*?)\0(.*?)\0/gs))
    if (normalize(to) === path) return from;
  return path;
}

/** Git misses a move when the new file is untracked, or much of it has changed. */
function refuseUnseenMove(root: string, tree: string, file: string, revision: string): void {
  const deleted = git(root, ["diff-index", "-M", "--diff-filter=D", "--name-only", "-z", tree])
    .split("\0")
    .filter((path) => /\.ya?ml$/i.test(path))
    .filter((path) => {
      const text = git(root, ["cat-file", "blob", `${tree}:${path}`]);
      return text.includes("tools") && parseDocument(text).has("tools");
    })
    .map((path) => visible(relative(".", join(root, path))));
  if (deleted.length === 0) return;
  throw new UsageError(
    `${file} is not in ${revision}, and may be ${either(deleted)}, deleted since. ` +
      `To compare the two: actionrail diff --base ${revision} ${deleted[0]} ${file}`,
  );
}

function linkPackages(root: string, copy: string, folder: string): void {
  const [real, link] = [join(root, folder, "node_modules"), join(copy, folder, "node_modules")];
  if (existsSync(real) && !existsSync(link)) symlinkSync(real, link, "junction");
  if (folder !== ".") linkPackages(root, copy, dirname(folder));
}

function git(cwd: string, args: string[], problem?: string, env?: NodeJS.ProcessEnv): string {
  try {
    return execFileSync("git", args, {
      cwd: resolve(cwd),
      env: { ...process.env, ...env },
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: Infinity,
    });
  } catch (cause) {
    const said = (cause as { stderr?: string }).stderr?.trim() || describeFileError(cause);
    throw new UsageError(problem ?? `--base could not use git in ${resolve(cwd)}: ${said}`, {
      cause,
    });
  }
}
