// The made-up Activity of a large installation.
import type { Report } from "../../runtime/decision.js";
import type { Mode } from "../../runtime/execute/ledger.js";
import type { Outcome, ReasonCode } from "../../runtime/reason.js";

export const [AGENTS, TOOLS, TOOLS_PER_AGENT, PAST_PROCESSES] = [30, 300, 100, 1_000];

export interface Call {
  readonly seq: number;
  readonly id: string;
  readonly at: number;
  readonly agent: string;
  readonly tool: string;
  readonly mode: Mode;
  readonly outcome: Outcome;
  readonly codes: readonly ReasonCode[];
}

export const idOf = (seq: number): string => `call-${String(seq).padStart(31, "0")}`;
export const toolOf = (agent: number, nth: number): string => `tool_${(agent * 10 + nth) % TOOLS}`;

/** One call in a hundred has a name of its own that a model made up, and one agent's clock is off. */
export function makeCalls(count: number, spreadMs: number, now: number): Call[] {
  let seed = 1;
  const random = (): number => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const faults: ReasonCode[] = ["grounding_failed", "invalid_argument", "source_unavailable"];
  const agents = Array.from({ length: AGENTS }, (_, n) => `agent_${n}`);
  return Array.from({ length: count }, (_, i): Call => {
    const [agent, luck] = [Math.floor(random() * AGENTS), random()];
    const call = {
      seq: i + 1,
      id: idOf(i + 1),
      at: Math.floor(now - spreadMs * (1 - i / count) - (agent === 7 ? spreadMs / 50 : 0)),
      agent: i === 5 ? "rare" : (agents[agent] as string),
      tool: i === 5 ? "rare" : toolOf(agent, Math.floor(random() * TOOLS_PER_AGENT)),
      mode: random() < 0.2 ? "monitor" : "enforce",
    } as const;
    if (luck < 0.01)
      return { ...call, tool: `made_up_${i}`, outcome: "block", codes: ["unknown_tool"] };
    if (luck < 0.21) return { ...call, outcome: "hold", codes: ["policy_failed"] };
    const codes = luck < 0.35 ? faults.filter(() => random() < 0.5) : [];
    return { ...call, outcome: codes.length > 0 ? "block" : "allow", codes };
  });
}

export function reportOf({ tool, outcome, codes }: Call): Report {
  const reason = { outcome: outcome as "hold", argument: "amount", rule: `${tool}/amount/policy` };
  const reasons = codes.map((code) => ({ code, ...reason }));
  const preview = "Refund order [redacted] for 120";
  return {
    tool,
    outcome,
    covered: codes[0] !== "unknown_tool",
    preview,
    args: { amount: 120 },
    reasons,
  };
}
