// The module's statements as text, by way of the parsers of TypeScript and Prettier.
import { Project, ts, type StatementStructures } from "ts-morph";

export interface Printing {
  readonly statements: (StatementStructures | string)[];
  /** `module` is TypeScript to review, and `script` is the same code as CommonJS to run. */
  readonly form: "module" | "script";
}

export async function print({ statements, form }: Printing): Promise<string> {
  // One structure for the whole file: adding statements one by one takes quadratic time.
  const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
  const source = project.createSourceFile("rules.ts", { statements }).getFullText();
  if (form === "module") return (await import("./format.js")).formatModule(source);
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  return ts.transpileModule(source, { compilerOptions }).outputText;
}
