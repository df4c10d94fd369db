// The Console's web application ships as one script and one style sheet, with their libraries inside.
import { build } from "esbuild";

await build({
  entryPoints: ["main.tsx", "index.html", "icon.svg"].map((name) => `console/web/${name}`),
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist/console/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  logLevel: "warning",
});
