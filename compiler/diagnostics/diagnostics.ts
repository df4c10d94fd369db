import type { Range } from "../../grammar/ast.js";
import { SourceFile } from "../source-file.js";
import { withoutCascades } from "./cascades.js";
import { catalogue, type DiagnosticCode } from "./catalogue.js";
import { withoutSecrets } from "./conceal.js";
import type { Severity, Wording } from "./entry.js";
import { isSilenced } from "./ignore-comments.js";

export interface Diagnostic {
  readonly severity: Severity;
  readonly code: DiagnosticCode;
  readonly message: string;
  readonly help: string | undefined;
  readonly file: SourceFile;
  /** Null when it concerns the file as a whole. */
  readonly at: Range | null;
}

export type Details<Code extends DiagnosticCode> = Parameters<(typeof catalogue)[Code]["words"]>;

/** Collects the problems of one file. An alias or a named check repeats none of them. */
export class Diagnostics {
  readonly #found = new Map<string, Diagnostic>();

  constructor(readonly file: SourceFile) {}

  report<Code extends DiagnosticCode>(
    code: Code,
    at: Range | null,
    ...details: Details<Code>
  ): void {
    this.add(diagnose(this.file, code, at, details));
  }

  add(diagnostic: Diagnostic): void {
    this.#found.set(`${diagnostic.at?.start} ${diagnostic.message}`, diagnostic);
  }

  get hasErrors(): boolean {
    return this.#found.values().some(({ severity }) => severity === "error");
  }

  /** In the order of the file, without the warnings that a comment silences. */
  list(): Diagnostic[] {
    const found = [...this.#found.values()].filter((one) => !isSilenced(one));
    return withoutCascades(found.sort((a, b) => (a.at?.start ?? -1) - (b.at?.start ?? -1)));
  }
}

/** A problem with a file as a whole. */
export function aboutFile<Code extends DiagnosticCode>(
  path: string,
  code: Code,
  ...details: Details<Code>
): Diagnostic {
  return diagnose(new SourceFile(path, ""), code, null, details);
}

function diagnose(
  file: SourceFile,
  code: DiagnosticCode,
  at: Range | null,
  details: unknown[],
): Diagnostic {
  const { severity, words } = catalogue[code];
  const shown = at ? withoutSecrets(file, code, at, details) : details;
  const [message, help] = (words as (...details: unknown[]) => Wording)(...shown);
  return { severity, code, message, help, file, at: at && { start: at.start, end: at.end } };
}
