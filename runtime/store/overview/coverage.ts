import type { Mode } from "../../execute/ledger.js";
import { DAY_MS } from "../durations.js";
import { withArguments, type ToolProtection } from "../protection.js";
import type { SegmentReader } from "../segments/reader.js";
import { COVERED, MONITORED, OUTCOME_BITS, OUTCOMES } from "../segments/traits.js";
import type { Session } from "../session.js";
import { byName, groupedByAgent } from "./lists.js";
import type { AgentCoverage, ToolCoverage } from "./types.js";
import { countsOf, mostCalled, usageOf, wasUnknown, type ToolUsage } from "./usage.js";

interface Known extends ToolProtection {
  readonly mode: Mode | null;
}

const UNSEEN: Known = { protection: "passing", mode: null, arguments: [], guarded: [] };

export async function coverage(
  session: Session,
  segments: SegmentReader,
): Promise<AgentCoverage[]> {
  const usage = await usageOf(segments, Date.now() - 7 * DAY_MS);
  const { inventory, registered } = await session.read(async (db) => ({
    inventory: groupedByAgent(
      await db
        .selectFrom("actionrail_tools")
        .select(["agent", "name", "protection", "mode", "arguments", "guarded"])
        .execute(),
    ),
    registered: groupedByAgent(await db.selectFrom("actionrail_registered").selectAll().execute()),
  }));
  const agents = new Set([...inventory.keys(), ...registered.keys(), ...usage.keys()]);
  return [...agents].sort().map((agent) => {
    const used = new Map(usage.get(agent)?.map((one) => [one.tool, one]));
    const tools = new Map<string, Known>();
    for (const { name, protection, mode, ...row } of inventory.get(agent) ?? [])
      tools.set(name, {
        protection,
        mode,
        arguments: list(row.arguments),
        guarded: list(row.guarded),
      });
    const unlisted = [...used.values()].filter(
      (one) => !tools.has(one.tool) && !(one.newest & COVERED) && !wasUnknown(one),
    );
    for (const one of mostCalled(unlisted)) tools.set(one.tool, fromCalls(one));
    const added = new Map(registered.get(agent)?.map((row) => [row.name, list(row.arguments)]));
    for (const [name, names] of added) {
      const known = tools.get(name) ?? UNSEEN;
      tools.set(name, { ...known, ...withArguments(known, names) });
    }
    const shown = [...tools].map(
      ([name, { protection, mode, arguments: paths, guarded }]): ToolCoverage => ({
        name,
        protection,
        mode,
        arguments: paths.map((path) => ({ name: path, guarded: guarded.includes(path) })),
        registered: added.has(name),
        calls: countsOf(used.get(name)),
      }),
    );
    return { agent, tools: shown.sort(byName) };
  });
}

/** Of a tool that neither definitions nor an adapter list, only its calls tell. */
function fromCalls({ newest, newestPlain }: ToolUsage): Known {
  const stopped = newestPlain !== 0 && (newestPlain & OUTCOME_BITS) !== OUTCOMES.allow;
  const mode = newest & MONITORED ? "monitor" : "enforce";
  return { ...UNSEEN, protection: stopped ? "stopped" : "passing", mode };
}

function list(json: string): string[] {
  return JSON.parse(json) as string[];
}
