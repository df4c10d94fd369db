import { SEGMENT_SIZE, type Segment } from "../segments/segment.js";
import { MONITORED, OUTCOME_BITS, OUTCOMES, REASONS } from "../segments/traits.js";
import type { ActivityFilter } from "./types.js";

const places = new Uint16Array(SEGMENT_SIZE);

/** The places of the segment's calls that pass the filter, the newest first. The next call overwrites them. */
export function matching(segment: Segment, filter: ActivityFilter): Uint16Array {
  const { outcome, reason, mode } = filter;
  const agent = filter.agent === undefined ? undefined : segment.agentNames.indexOf(filter.agent);
  const tool = filter.tool === undefined ? undefined : segment.toolNames.indexOf(filter.tool);
  const reasonBit = reason ? REASONS[reason] : 0;
  if (agent === -1 || tool === -1 || !(reasonBit >= 0)) return places.subarray(0, 0);
  const asked = (outcome ? OUTCOME_BITS : 0) | (mode ? MONITORED : 0) | reasonBit;
  const wanted =
    (outcome ? OUTCOMES[outcome] : 0) | (mode === "monitor" ? MONITORED : 0) | reasonBit;
  const from = (filter.from ?? -Infinity) - segment.firstAt;
  const to = (filter.to ?? Infinity) - segment.firstAt;
  const { traits, agents, tools, times } = segment;
  let count = 0;
  for (let place = SEGMENT_SIZE - 1; place >= 0; place--) {
    const own = traits[place] as number;
    if (own === 0 || (own & asked) !== wanted) continue;
    if (agent !== undefined && agents[place] !== agent) continue;
    if (tool !== undefined && tools[place] !== tool) continue;
    const time = times[place] as number;
    if (time >= from && time < to) places[count++] = place;
  }
  return places.subarray(0, count);
}
