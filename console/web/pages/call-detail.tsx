import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ActivityDetail } from "../../../runtime/store/overview/types.js";
import { useLive } from "../api.js";
import { millis } from "../format.js";
import { OutcomeBadge, resultWords, StatusBadge } from "../parts/badges.js";
import { Drawer, Loaded, Problem } from "../parts/page.js";
import { Rules } from "../parts/rules.js";
import { Arguments, Text } from "../parts/text.js";

export function CallDetail({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const call = useLive<ActivityDetail>(`/api/activity/${encodeURIComponent(id)}`, 2_000);
  return (
    <Drawer title={<Text>{call.data?.report.preview ?? "Call"}</Text>} onClose={onClose}>
      <Loaded query={call}>
        {({ at, agent, mode, version, report, result, finishedAt, rules, approval }) => (
          <>
            {result === "unknown" && (
              <Problem>
                The process ended while the tool ran. Find out whether it had its effect.
              </Problem>
            )}
            <dl className="pairs">
              <dt>Outcome</dt>
              <dd>
                <OutcomeBadge outcome={report.outcome} mode={mode} />
              </dd>
              <dt>Result</dt>
              <dd>
                {resultWords[result]}
                {finishedAt &&
                  result !== "not_run" &&
                  `, after ${millis(Date.parse(finishedAt) - Date.parse(at))}`}
              </dd>
              <dt>Time</dt>
              <dd>
                {new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" })}
              </dd>
              <dt>Agent</dt>
              <dd>
                <Text>{agent}</Text>, in {mode} mode
              </dd>
              <dt>Tool</dt>
              <dd>
                <code>
                  <Text>{report.tool}</Text>
                </code>
              </dd>
              <dt>Rule version</dt>
              <dd>
                <code>{version || "none"}</code>
              </dd>
            </dl>
            {Object.keys(report.args).length > 0 && (
              <div>
                <h3>Exported arguments</h3>
                <Arguments args={report.args} />
              </div>
            )}
            <div>
              <h3>Rules</h3>
              {rules.length > 0 ? (
                <Rules rules={rules} />
              ) : (
                <small>
                  No rule protects this tool. <Link href="/coverage">Coverage</Link> has a starter
                  rule.
                </small>
              )}
            </div>
            {approval && (
              <div>
                <h3>Review</h3>
                <dl className="pairs">
                  <dt>Request</dt>
                  <dd>
                    <StatusBadge status={approval.status} />{" "}
                    {approval.status === "pending" && (
                      <Link href={`/?request=${approval.id}`}>Review it</Link>
                    )}
                  </dd>
                  {approval.by && (
                    <>
                      <dt>Reviewer</dt>
                      <dd>
                        <Text>{approval.by}</Text>
                      </dd>
                    </>
                  )}
                  {approval.note && (
                    <>
                      <dt>Note</dt>
                      <dd>
                        <Text>{approval.note}</Text>
                      </dd>
                    </>
                  )}
                </dl>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
