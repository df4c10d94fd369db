import { relative, resolve, sep } from "node:path";
import { checkFile } from "../compiler/index.js";
import { readDefinitions, type Definitions } from "../compiler/read/definitions.js";
import { definitionsIn } from "../compiler/read/load-definitions.js";
import { visible, visibleJson } from "../runtime/visible.js";
import { createFiles, refuseExisting } from "./init/create-files.js";
import { sampleFiles } from "./init/sample-files.js";
import { CASES, DEFINITIONS, RULES, starterFiles, type Files } from "./init/starter-files.js";
import { printDiagnostics } from "./print-diagnostics.js";
import { listTools, upstreamOf } from "./proxy/upstream.js";
import { readText } from "./read-text.js";
import { UsageError } from "./usage-error.js";

export interface InitOptions {
  readonly upstream?: string;
  readonly header?: readonly string[];
}

export async function init(
  [file, ...more]: readonly string[],
  command: readonly string[] | undefined,
  { upstream, header }: InitOptions,
): Promise<number> {
  const hasServer = command !== undefined || upstream !== undefined;
  if (more.length > 0 || (file !== undefined && hasServer))
    throw new UsageError(
      "Give one file, or an MCP server's command after `--`, or --upstream URL.",
    );
  if (header && upstream === undefined) throw new UsageError("--header needs --upstream.");
  const connect = hasServer ? await upstreamOf(command ?? [], upstream, header ?? []) : undefined;
  // Before a server is started or a module is run.
  refuseExisting(file === undefined ? [RULES, CASES, DEFINITIONS] : [RULES, CASES]);

  let files = sampleFiles;
  try {
    if (connect) files = fromServer(await listTools(connect));
    else if (file !== undefined) files = fromFile(file);
  } catch (error) {
    console.error(`error: ${visible((error as Error).message)}`);
    return 1;
  }
  if (!(await compiles(files))) return 1;
  createFiles(files);
  for (const name of Object.keys(files)) console.log(`Wrote ${name}`);
  if (files !== sampleFiles)
    console.log(`No argument is checked yet. The top of ${RULES} says how to begin.`);
  console.log("Next: actionrail test, actionrail coverage, actionrail compile");
  return 0;
}

/** The rules name the file where it is, since a copy would go stale. */
function fromFile(file: string): Files {
  const path = relative(".", file).split(sep).join("/");
  return starterFor(path, file, () => definitionsIn(resolve(file), readText));
}

function fromServer(tools: unknown): Files {
  return {
    ...starterFor(DEFINITIONS, "The MCP server", () => readDefinitions(tools)),
    [DEFINITIONS]: `${visibleJson({ tools }, 2)}\n`,
  };
}

function starterFor(path: string, origin: string, read: () => Definitions): Files {
  let tools;
  try {
    tools = [...read().values()];
  } catch (cause) {
    throw new Error(`${origin} cannot be used: ${(cause as Error).message}.`, { cause });
  }
  if (tools.length === 0) throw new Error(`${origin} lists no tool.`);
  return starterFiles(path, tools);
}

/** Some tools cannot be ruled at all, such as more than fit in a rule file. */
async function compiles(files: Files): Promise<boolean> {
  const unwritten = new Map(Object.entries(files).map(([name, text]) => [resolve(name), text]));
  const { ir, diagnostics } = await checkFile(
    RULES,
    (path) => unwritten.get(resolve(path)) ?? readText(path),
  );
  if (ir) return true;
  printDiagnostics(diagnostics, "text");
  console.error("error: the rules for these tools would not compile. Nothing was written.");
  return false;
}
