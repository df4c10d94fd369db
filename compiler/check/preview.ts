import type { Range } from "../../grammar/ast.js";
import { pathText, type Path } from "../../grammar/path.js";
import type { Text } from "../read/tree.js";
import { Scope, whole } from "./scope.js";
import { keyPath, reachPath } from "./subject.js";
import type { ToolScope } from "./tool-scope.js";

const PIECE = /\{\{|\}\}|\{([^{}]*)\}|[{}]|[^{}]+/g;

/** The names in a preview's placeholders. */
export function previewNames(preview: Text | undefined): string[] {
  return [...(preview?.value.matchAll(PIECE) ?? [])].flatMap(([, name]) => name?.trim() ?? []);
}

export function checkPreview(tool: ToolScope, preview: Text): (string | Path)[] {
  const scope = new Scope(tool, preview, new Map());
  const reported = reportedRoots(tool);
  const parts: (string | Path)[] = [];
  for (const { 0: piece, 1: name, index } of preview.value.trimEnd().matchAll(PIECE)) {
    const at = { start: index, end: index + piece.length };
    if (name !== undefined) {
      const path = checkShown(scope, name.trim(), at);
      if (path) parts.push(path);
      if (path && isMistakenForReported(path, reported)) {
        scope.fail(
          "invalid_preview",
          at,
          "This reads like a part of another argument, which `report_args` reveals.",
          "Leave it out of the preview, or list it in `report_args` too.",
        );
      }
    } else if (piece === "{" || piece === "}") {
      scope.fail(
        "invalid_preview",
        at,
        "This brace is not part of a placeholder.",
        "For a plain brace, write it twice.",
      );
    } else {
      parts.push(piece === "{{" || piece === "}}" ? piece.charAt(0) : piece);
    }
  }
  return parts;
}

/** Each path in `report_args` as text, with the argument that it starts at. */
function reportedRoots({ spec, args }: ToolScope): Map<string, string> {
  const paths = spec.reportArgs.map(({ value }) => keyPath(args.fields, withoutArgs(value)));
  return new Map(paths.flatMap((path) => (path ? [[pathText(path), path[0].name]] : [])));
}

/** Reports go by a path's text, in which an argument named `a.b` looks like a field of `a`. */
function isMistakenForReported(path: Path, reported: ReadonlyMap<string, string>): boolean {
  const text = pathText(path);
  const roots = [...text.matchAll(/\.|\[\]|$/g)].flatMap(
    ({ index }) => reported.get(text.slice(0, index)) ?? [],
  );
  return roots.length > 0 && !roots.includes(path[0].name);
}

export function checkReportArgs(tool: ToolScope): Path[] {
  return tool.spec.reportArgs.flatMap((entry) => {
    const path = checkShown(new Scope(tool, entry, new Map()), entry.value, whole(entry));
    return path ? [path] : [];
  });
}

function checkShown(scope: Scope, name: string, at: Range): Path | undefined {
  if (name.startsWith("ctx.")) {
    scope.fail("invalid_preview", at, "A context value is never shown.", "Name an argument.");
    return undefined;
  }
  const written = withoutArgs(name);
  reachPath(scope, written, at);
  return keyPath(scope.tool.args.fields, written);
}

export function withoutArgs(name: string): string {
  return name.replace(/^args\./, "");
}
