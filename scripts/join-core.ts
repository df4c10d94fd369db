// Node takes longer to find and link the core's forty files than to run them. This joins them, and
// leaves a re-export in each one's place, so that all entry points still share one copy.
import { writeFileSync } from "node:fs";
import { dirname, posix, resolve } from "node:path";
import { build } from "esbuild";

const CORE = "dist/runtime";
const common = {
  format: "esm",
  tsconfigRaw: "{}",
  metafile: true,
  write: false,
  outdir: CORE,
} as const;
const external = ["#async-context"];

async function filesOf(entry: string): Promise<string[]> {
  const { metafile } = await build({ ...common, bundle: true, external, entryPoints: [entry] });
  return Object.keys(metafile.inputs);
}

/** Each export, and the name under which the joined file has it. */
async function exportsOf(file: string, position: number): Promise<[string, string][]> {
  const { metafile } = await build({ ...common, bundle: true, external, entryPoints: [file] });
  const names = Object.values(metafile.outputs).flatMap(({ exports }) => exports);
  return names.map((name) => [name, `${name}$${position}`]);
}

function reexport(pairs: readonly (readonly string[])[], importer: string, file: string): string {
  const path = posix.relative(dirname(importer), file);
  return `export { ${pairs.map((pair) => pair.join(" as ")).join(", ")} } from "./${path}";\n`;
}

const joined = `${CORE}/core.js`;
const entries = await Promise.all(
  ["contract", "index"].map((name) => filesOf(`${CORE}/${name}.js`)),
);
const modules = await Promise.all(
  [...new Set(entries.flat())].map(async (file, i) => ({ file, names: await exportsOf(file, i) })),
);
const contents = modules.map(({ file, names }) => reexport(names, joined, file)).join("");
const { outputFiles } = await build({
  ...common,
  bundle: true,
  external,
  stdin: { contents, resolveDir: resolve(CORE) },
});
writeFileSync(joined, outputFiles[0]?.text ?? "");
for (const { file, names } of modules)
  writeFileSync(
    file,
    reexport(
      names.map((pair) => pair.toReversed()),
      file,
      joined,
    ),
  );
