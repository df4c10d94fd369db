// How often each agent has called each tool.
import type { SegmentReader } from "../segments/reader.js";
import { numbered, type Segment } from "../segments/segment.js";
import { REASON_BITS, REASONS } from "../segments/traits.js";
import { count, noCalls, totalOf, type Counter } from "./counts.js";
import { matching } from "./matching.js";
import type { ActivityFilter, Counts } from "./types.js";

/** A model can make up any number of names, so a list has this many that no inventory vouches for. */
const MAX_UNLISTED = 100;

export interface ToolUsage extends Counter {
  readonly tool: string;
  /** The traits of its newest call. */
  readonly newest: number;
  /** Those of its newest call without a reason, which `unruled` decides where there is no rule. Or 0. */
  newestPlain: number;
}

/** By agent. */
export type Usage = ReadonlyMap<string, readonly ToolUsage[]>;

export async function usageOf(segments: SegmentReader, filter: ActivityFilter): Promise<Usage> {
  const tally = new Tally();
  for await (const segment of segments.within(filter))
    tally.add(segment, matching(segment, filter));
  return new Map([...tally.agents].map(([agent, tools]) => [agent, [...tools.values()]]));
}

class Tally {
  readonly agents = new Map<string, Map<number, ToolUsage>>();
  /** A number is found faster than a name. */
  readonly #toolNumbers = new Map<string, number>();

  add({ agentNames, toolNames, agents, tools, traits }: Segment, places: Uint16Array): void {
    const numbers = toolNames.map((name) => numbered(this.#toolNumbers, name));
    const tables: Map<number, ToolUsage>[] = [];
    for (const place of places) {
      const agent = agents[place] as number;
      const tool = tools[place] as number;
      const own = traits[place] as number;
      const table = (tables[agent] ??= this.#tableOf(agentNames[agent] as string));
      let usage = table.get(numbers[tool] as number);
      if (!usage) {
        usage = {
          allow: 0,
          hold: 0,
          block: 0,
          tool: toolNames[tool] as string,
          newest: own,
          newestPlain: 0,
        };
        table.set(numbers[tool] as number, usage);
      }
      if (usage.newestPlain === 0 && (own & REASON_BITS) === 0) usage.newestPlain = own;
      count(usage, own);
    }
  }

  #tableOf(agent: string): Map<number, ToolUsage> {
    const table = this.agents.get(agent) ?? new Map<number, ToolUsage>();
    this.agents.set(agent, table);
    return table;
  }
}

export function countsOf({ allow, hold, block }: Counts = noCalls()): Counts {
  return { allow, hold, block };
}

export function wasUnknown({ newest }: ToolUsage): boolean {
  return (newest & REASONS.unknown_tool) !== 0;
}

export function mostCalled<Tool extends Counts>(tools: readonly Tool[]): Tool[] {
  return tools.toSorted((a, b) => totalOf(b) - totalOf(a)).slice(0, MAX_UNLISTED);
}
