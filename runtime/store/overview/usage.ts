// How often each agent has called each tool.
import type { SegmentReader } from "../segments/reader.js";
import { numbered, type Segment } from "../segments/segment.js";
import { MONITORED, REASON_BITS, REASONS } from "../segments/traits.js";
import { count, noCalls, totalOf, type Counter } from "./counts.js";
import { matching } from "./matching.js";
import type { Counts } from "./types.js";

/** A model can make up any number of names, so a list has this many that no inventory vouches for. */
const MAX_UNLISTED = 100;

export interface ToolUsage extends Counter {
  readonly tool: string;
  /** The traits of its newest call. */
  readonly newest: number;
  /** Those of its newest call without a reason, which `unruled` decides where there is no rule. Or 0. */
  newestPlain: number;
  /** Those of its calls that were in monitor mode. */
  monitored: Counter | undefined;
}

/** By agent. */
export type Usage = ReadonlyMap<string, readonly ToolUsage[]>;

/** Of the calls from that time on. */
export async function usageOf(segments: SegmentReader, from?: number): Promise<Usage> {
  const tally = new Tally();
  for await (const segment of segments.within({ from }))
    tally.add(segment, matching(segment, { from }));
  return tally.byAgent();
}

class Tally {
  readonly #agentNumbers = new Map<string, number>();
  /** Each by the agent's number, so that counting a call looks up no name. */
  readonly #byTool = new Map<string, (ToolUsage | undefined)[]>();

  add({ agentNames, toolNames, agents, tools, traits }: Segment, places: Uint16Array): void {
    const numbers = agentNames.map((name) => numbered(this.#agentNumbers, name));
    const rows = toolNames.map((name) => this.#rowOf(name));
    for (let i = 0; i < places.length; i++) {
      const place = places[i] as number;
      const tool = tools[place] as number;
      const own = traits[place] as number;
      const row = rows[tool] as (ToolUsage | undefined)[];
      const usage = (row[numbers[agents[place] as number] as number] ??= unused(
        toolNames[tool] as string,
        own,
      ));
      if (usage.newestPlain === 0 && (own & REASON_BITS) === 0) usage.newestPlain = own;
      count(usage, own);
      if (own & MONITORED) count((usage.monitored ??= noCalls()), own);
    }
  }

  byAgent(): Usage {
    const names = [...this.#agentNumbers.keys()];
    const lists = names.map((): ToolUsage[] => []);
    for (const row of this.#byTool.values())
      row.forEach((usage, agent) => usage && lists[agent]?.push(usage));
    return new Map(
      lists.flatMap((list, i) => (list.length > 0 ? [[names[i] as string, list]] : [])),
    );
  }

  #rowOf(tool: string): (ToolUsage | undefined)[] {
    return this.#byTool.getOrInsertComputed(tool, () => []);
  }
}

function unused(tool: string, newest: number): ToolUsage {
  return { allow: 0, hold: 0, block: 0, tool, newest, newestPlain: 0, monitored: undefined };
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
