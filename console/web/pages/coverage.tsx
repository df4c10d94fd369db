import { Check, Download, Plus, ShieldCheck } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { totalOf } from "../../../runtime/store/overview/counts.js";
import type {
  AgentCoverage,
  Protection,
  ToolCoverage,
} from "../../../runtime/store/overview/types.js";
import { useCanChange, useLive, withQuery } from "../api.js";
import { count } from "../format.js";
import { Badge, type Tone } from "../parts/badges.js";
import { Empty, Heading, Loaded } from "../parts/page.js";
import { Text } from "../parts/text.js";
import { RegisterTool, StarterRule } from "./tool-drawers.js";

/** The gaps come first. */
const protections: Record<Protection, [string, Tone]> = {
  passing: ["Passing through", "block"],
  partial: ["Partly protected", "hold"],
  stopped: ["Stopped, no rule", "accent"],
  protected: ["Protected", "allow"],
  read: ["Only reads", "plain"],
};
const ORDER = Object.keys(protections) as Protection[];

export function Coverage(): ReactNode {
  const [coverage, canChange] = [useLive<AgentCoverage[]>("/api/coverage", 5_000), useCanChange()];
  const [registering, register] = useState(false);
  const [opened, open] = useState<{ agent: string; tool: ToolCoverage }>();
  return (
    <>
      <Heading
        title="Coverage"
        about="Which tools have rules, and which arguments those rules read."
      >
        {canChange && (
          <button onClick={() => register(true)}>
            <Plus />
            Register a tool
          </button>
        )}
      </Heading>
      <Loaded query={coverage}>
        {(agents) =>
          agents.length > 0 ? (
            agents.map((one) => (
              <Agent key={one.agent} {...one} onOpen={(tool) => open({ agent: one.agent, tool })} />
            ))
          ) : (
            <Empty Icon={ShieldCheck} title="No tools yet">
              Start an agent with this store, and its tools appear here. To write rules before that,
              register a tool by its name and arguments.
            </Empty>
          )
        }
      </Loaded>
      {registering && (
        <RegisterTool
          agents={coverage.data?.map(({ agent }) => agent) ?? []}
          onClose={() => register(false)}
        />
      )}
      {opened && <StarterRule {...opened} onClose={() => open(undefined)} />}
    </>
  );
}

function Agent({
  agent,
  tools,
  onOpen,
}: AgentCoverage & { onOpen: (tool: ToolCoverage) => void }): ReactNode {
  const summary = ORDER.flatMap((protection) => {
    const { length } = tools.filter((tool) => tool.protection === protection);
    return length > 0 ? `${length} ${protections[protection][0].toLowerCase()}` : [];
  });
  return (
    <section className="card">
      <header>
        <div>
          <h2>
            <Text>{agent}</Text>
          </h2>
          <small>{summary.map((part) => part.replaceAll(" ", "\u00a0")).join(" · ")}</small>
        </div>
        <a className="button" href={withQuery("/api/coverage/definitions", { agent })}>
          <Download />
          Definitions
        </a>
      </header>
      <ul className="rows tools">
        {tools
          .toSorted((a, b) => ORDER.indexOf(a.protection) - ORDER.indexOf(b.protection))
          .map((tool) => (
            <li key={tool.name}>
              <div>
                <code>
                  <Text>{tool.name}</Text>
                </code>
                {(tool.registered || tool.mode === "monitor") && (
                  <small> {tool.mode === "monitor" ? "monitored" : "registered"}</small>
                )}
              </div>
              <Badge tone={protections[tool.protection][1]}>
                {protections[tool.protection][0]}
              </Badge>
              <div className="chips">
                {tool.arguments.map(({ name, guarded }) => (
                  <code key={name} className={guarded ? "allow" : undefined}>
                    {guarded && <Check />}
                    <Text>{name}</Text>
                    <span className="unseen">{guarded ? ", checked" : ", not checked"}</span>
                  </code>
                ))}
              </div>
              <Link href={withQuery("/activity", { agent, tool: tool.name, last: "7d" })}>
                {count(totalOf(tool.calls), "call")} in 7 days
              </Link>
              <button className="quiet" onClick={() => onOpen(tool)}>
                Starter rule
              </button>
            </li>
          ))}
      </ul>
    </section>
  );
}
