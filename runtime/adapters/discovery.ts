import type { RuleSet } from "../rule-set.js";
import { argumentNames } from "./argument-names.js";

export interface DiscoveredTool {
  /** As the model sees it. */
  readonly name: string;
  /** JSON Schema, or a Standard Schema. Without one, its arguments cannot be held against the rules. */
  readonly schema?: unknown;
  /** False where the effect happens out of our reach, as with a tool that the provider runs. */
  readonly interceptable?: boolean;
}

export interface AdapterOptions {
  /** What stands before a rule's name in a tool's, such as `mcp__billing__`. */
  readonly prefix?: string | readonly string[] | undefined;
  /** Tools that the rules name and this agent is meant not to have, or not to have guarded. */
  readonly without?: readonly string[] | undefined;
}

/** The name that the rules know a tool by. */
export function ruleNameOf(name: string, rules: RuleSet, { prefix = [] }: AdapterOptions): string {
  const found = [prefix].flat().find((start) => name.startsWith(start));
  return !found || rules.tools.some(({ settings }) => settings.name === name)
    ? name
    : name.slice(found.length);
}

/** Each way in which a rule would protect nothing, without a word. */
export function findGaps(
  tools: readonly DiscoveredTool[],
  rules: RuleSet,
  options: AdapterOptions,
): string[] {
  const named = tools.map((tool) => ({ tool, ruleName: ruleNameOf(tool.name, rules, options) }));
  // A tool that only the definitions name has no `kind`, and no rule to lose.
  const ruled = rules.tools.filter(
    ({ settings }) => settings.kind && !options.without?.includes(settings.name),
  );
  return ruled.flatMap(({ settings: { name, unruled, arguments: needed = [] } }) => {
    const matches = named.filter(({ ruleName }) => ruleName === name).map(({ tool }) => tool);
    if (matches.length === 0) {
      const longer = tools.find((tool) => tool.name.endsWith(name))?.name;
      const fix = longer
        ? `Is it \`${longer}\`? Then set prefix: "${longer.slice(0, -name.length)}".`
        : "If that is meant, list it in `without`.";
      return `The rules name the tool \`${name}\`, which the agent does not have. ${fix}`;
    }
    return matches.flatMap((tool) => {
      if (tool.interceptable === false && unruled === undefined) {
        return `\`${tool.name}\` runs where it cannot be stopped, so its rules would not apply. If that is meant, list it in \`without\`.`;
      }
      const offered = argumentNames(tool.schema);
      const lacking = needed.filter((argument) => offered?.includes(argument) === false);
      return lacking.map(
        (argument) =>
          `The rules of \`${name}\` name the argument \`${argument}\`, which the tool does not have.`,
      );
    });
  });
}
