// Every diagnostic, by its stable code. docs/diagnostics.md is generated from this.
import { caseEntries } from "./case-entries.js";
import { checkEntries } from "./check-entries.js";
import { expressionEntries } from "./expression-entries.js";
import { fileEntries } from "./file-entries.js";
import { ruleEntries } from "./rule-entries.js";
import { sourceEntries } from "./source-entries.js";
import { weakRuleEntries } from "./weak-rule-entries.js";

export const sections = {
  "Files and YAML": fileEntries,
  "Tools and arguments": ruleEntries,
  Expressions: expressionEntries,
  "Checks and lookups": checkEntries,
  Sources: sourceEntries,
  "Weak rules": weakRuleEntries,
  "Case files": caseEntries,
};

export const catalogue = {
  ...fileEntries,
  ...ruleEntries,
  ...expressionEntries,
  ...checkEntries,
  ...sourceEntries,
  ...weakRuleEntries,
  ...caseEntries,
};

export type DiagnosticCode = keyof typeof catalogue;
