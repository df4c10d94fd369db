import type { ReactNode } from "react";
import { visible } from "../../../runtime/visible.js";
import { reasonWords } from "../../reason-words.js";
import { useLive } from "../api.js";
import { clock } from "../format.js";
import { outcomes, OUTCOMES } from "../parts/badges.js";

/** The page's state, all of which is in its URL. */
export type View = Partial<
  Record<
    "agent" | "tool" | "outcome" | "reason" | "mode" | "last" | "from" | "to" | "before" | "call",
    string | undefined
  >
>;

const periods = new Map([
  ["15m", { name: "Last 15 minutes", minutes: 15 }],
  ["1h", { name: "Last hour", minutes: 60 }],
  ["24h", { name: "Last 24 hours", minutes: 24 * 60 }],
  ["7d", { name: "Last 7 days", minutes: 7 * 24 * 60 }],
  ["30d", { name: "Last 30 days", minutes: 30 * 24 * 60 }],
]);

/** The filters as the API takes them. */
export function queryOf({ agent, tool, outcome, reason, mode, last = "", from, to }: View): View {
  const period = periods.get(last);
  const start = period ? new Date(Date.now() - period.minutes * 60_000).toISOString() : from;
  return { agent, tool, outcome, reason, mode, from: start, to };
}

type Choices = readonly (readonly [value: string, name: string])[];

export function Filters({
  view,
  onChange,
}: {
  view: View;
  onChange: (view: View) => void;
}): ReactNode {
  const names = useLive<{ agents: string[]; tools: string[] }>("/api/activity/names", 10_000).data;
  const named = (all: string[] = []): Choices => all.map((name) => [name, visible(name)]);
  const filters: [keyof View, string, Choices][] = [
    ["agent", "All agents", named(names?.agents)],
    ["tool", "All tools", named(names?.tools)],
    ["outcome", "All outcomes", OUTCOMES.map((outcome) => [outcome, outcomes[outcome].done])],
    ["reason", "All reasons", Object.entries(reasonWords)],
    [
      "mode",
      "All modes",
      [
        ["enforce", "Enforced"],
        ["monitor", "Monitored"],
      ],
    ],
  ];
  const range =
    (view.from ?? view.to) &&
    `${view.from ? clock(view.from) : "Start"} to ${view.to ? clock(view.to) : "now"}`;
  return (
    <div className="filters" role="group" aria-label="Filters">
      {filters.map(([key, all, choices]) => (
        <Select
          key={key}
          label={key}
          {...{ all, choices }}
          value={view[key]}
          onChange={(value) => onChange({ ...view, [key]: value })}
        />
      ))}
      <Select
        label="time"
        all="All time"
        choices={[...periods].map(([value, { name }]) => [value, name])}
        value={view.last ?? range}
        onChange={(last) => onChange({ ...view, last, from: undefined, to: undefined })}
      />
    </div>
  );
}

function Select({
  label,
  all,
  choices,
  value = "",
  onChange,
}: {
  label: string;
  all: string;
  choices: Choices;
  value: string | undefined;
  onChange: (value: string) => void;
}): ReactNode {
  const isListed = value === "" || choices.some(([one]) => one === value);
  return (
    <select
      aria-label={`Filter by ${label}`}
      className={value ? "chosen" : undefined}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    >
      <option value="">{all}</option>
      {!isListed && <option value={value}>{visible(value)}</option>}
      {choices.map(([one, name]) => (
        <option key={one} value={one}>
          {name}
        </option>
      ))}
    </select>
  );
}
