import { Bot, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { AgentHealth } from "../../../runtime/store/overview/types.js";
import { useLive, withQuery, type Sent } from "../api.js";
import { ago, count, millis } from "../format.js";
import { Badge, outcomes, OUTCOMES } from "../parts/badges.js";
import { Empty, Heading, Loaded } from "../parts/page.js";
import { Text } from "../parts/text.js";

export function Agents(): ReactNode {
  return (
    <>
      <Heading
        title="Agents"
        about="Who is running, on which rules, and how the last 24 hours went."
      />
      <Loaded query={useLive<AgentHealth[]>("/api/agents", 3_000)}>
        {(agents) =>
          agents.length > 0 ? (
            agents.map((agent) => <Agent key={agent.name} {...agent} />)
          ) : (
            <Empty Icon={Bot} title="No agent has reported yet">
              Pass <code>store</code> and an <code>agent</code> name to <code>ActionRuntime</code>.
              It reports as soon as it starts.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Agent({
  name,
  seenAt,
  instances,
  drift,
  calls,
  sources,
  monitored,
}: Sent<AgentHealth>): ReactNode {
  const running = instances.filter((one) => one.running).length;
  const modes = [...new Set(instances.map(({ mode }) => mode))];
  const activity = (more: Record<string, string>): string =>
    withQuery("/activity", { agent: name, last: "24h", ...more });
  return (
    <section className="card agent">
      <header>
        <div>
          <h2>
            <Text>{name}</Text>
            <Badge tone={running > 0 ? "allow" : "plain"}>
              {running > 0 ? "Running" : "Stopped"}
            </Badge>
            {modes.map((mode) => (
              <Badge key={mode} tone={mode === "enforce" ? "plain" : "accent"}>
                {{ enforce: "Enforcing", monitor: "Monitoring", mixed: "Partly monitoring" }[mode]}
              </Badge>
            ))}
          </h2>
          <small>Last seen {ago(seenAt)}</small>
        </div>
        <div className="figures">
          {OUTCOMES.map((outcome) => (
            <Link key={outcome} className={outcome} href={activity({ outcome })}>
              <span className="key">
                {outcomes[outcome][modes.join() === "monitor" ? "would" : "done"]}
              </span>
              <strong>{count(calls[outcome])}</strong>
            </Link>
          ))}
        </div>
      </header>
      {drift && (
        <p className="notice hold">
          <TriangleAlert />
          <span>
            The instances differ in their rules or mode, so one call can get two answers. Finish or
            roll back the deployment.
          </span>
        </p>
      )}
      <div className="tables">
        <Table caption="Instances" heads={["Instance", "Rule version", "Mode", "Started"]}>
          {instances.map(({ id, version, mode, startedAt }) => (
            <tr key={id}>
              <th scope="row">
                <code>{id.slice(0, 8)}</code>
              </th>
              <td>
                <code>{version.slice(0, 8)}</code>
              </td>
              <td>{mode}</td>
              <td>{ago(startedAt)}</td>
            </tr>
          ))}
        </Table>
        {sources.length > 0 && (
          <Table caption="Sources" heads={["Source", "Lookups", "Errors", "Median", "p95"]}>
            {sources.map(({ name, lookups, errors, medianMs, p95Ms, lastError }) => (
              <tr key={name}>
                <th scope="row">
                  <code>
                    <Text>{name}</Text>
                  </code>
                  {lastError && (
                    <small className="last-error">
                      <Text>{lastError.message}</Text>, {ago(lastError.at)}
                    </small>
                  )}
                </th>
                <td>{count(lookups)}</td>
                <td>
                  {errors > 0 ? (
                    <Link href={activity({ reason: "source_unavailable" })} className="failing">
                      {count(errors)}
                    </Link>
                  ) : (
                    0
                  )}
                </td>
                <td>{millis(medianMs)}</td>
                <td>{millis(p95Ms)}</td>
              </tr>
            ))}
          </Table>
        )}
        {monitored.length > 0 && (
          <Table caption="What enforcing would do" heads={["Tool", "Allow", "Hold", "Block"]}>
            {monitored.map(({ tool, ...counts }) => (
              <tr key={tool}>
                <th scope="row">
                  <code>
                    <Text>{tool}</Text>
                  </code>
                </th>
                {OUTCOMES.map((outcome) => (
                  <td key={outcome}>
                    {counts[outcome] > 0 ? (
                      <Link href={activity({ tool, outcome, mode: "monitor" })}>
                        {count(counts[outcome])}
                      </Link>
                    ) : (
                      0
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </Table>
        )}
      </div>
    </section>
  );
}

function Table({
  caption,
  heads,
  children,
}: {
  caption: string;
  heads: readonly string[];
  children: ReactNode;
}): ReactNode {
  return (
    <table>
      <caption>{caption}</caption>
      <thead>
        <tr>
          {heads.map((head) => (
            <th key={head} scope="col">
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
