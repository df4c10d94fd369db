import { Activity as Pulse, Download, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import type { ActivityPage, Timeline } from "../../../runtime/store/overview/types.js";
import { reasonWords } from "../../reason-words.js";
import { useLive, withQuery, type Sent } from "../api.js";
import { clock } from "../format.js";
import { OutcomeBadge, resultWords } from "../parts/badges.js";
import { Chart } from "../parts/chart.js";
import { Empty, Heading, Loaded } from "../parts/page.js";
import { Text } from "../parts/text.js";
import { Filters, queryOf, type View } from "./activity-filters.js";
import { CallDetail } from "./call-detail.js";

export function Activity(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const view: View = Object.fromEntries(search);
  const { call, before, ...filters } = view;
  const show = (next: View): void => setSearch(withQuery("", next));
  const feed = useLive<ActivityPage>(
    withQuery("feed", { ...filters, before }),
    before ? false : 1_000,
    () => withQuery("/api/activity", { ...queryOf(filters), before }),
  );
  const timeline = useLive<Timeline>(withQuery("timeline", filters), 2_000, () =>
    withQuery("/api/activity/timeline", queryOf(filters)),
  );
  const linkTo = (more: View): string => withQuery("/activity", { ...view, ...more });

  return (
    <>
      <Heading title="Activity" about="Every executed call, as it was reported.">
        {Object.entries({ csv: "CSV", jsonl: "JSON Lines" }).map(([format, name]) => (
          <a
            key={format}
            className="button"
            href={withQuery(`/api/activity/export/${format}`, queryOf(filters))}
          >
            <Download />
            {name}
          </a>
        ))}
      </Heading>
      <Filters view={filters} onChange={show} />
      <Loaded query={feed}>
        {({ calls, next }) =>
          calls.length === 0 ? (
            <NoCalls isFiltered={Object.keys(filters).length > 0 || Boolean(before)} />
          ) : (
            <div className="stack">
              {timeline.data && (
                <Chart
                  timeline={timeline.data}
                  onPick={(from, to) => show({ ...filters, last: undefined, from, to })}
                />
              )}
              <Feed calls={calls} linkTo={(id) => linkTo({ call: id })} />
              <div className="actions pager">
                {before ? (
                  <Link className="button" href={linkTo({ before: undefined })}>
                    Back to live
                  </Link>
                ) : (
                  <small className="key allow">Live</small>
                )}
                {next !== null && (
                  <Link
                    className="button"
                    href={linkTo({ before: String(next) })}
                    onClick={() => scrollTo(0, 0)}
                  >
                    Older
                  </Link>
                )}
              </div>
            </div>
          )
        }
      </Loaded>
      {call && (
        <CallDetail key={call} id={call} onClose={() => show({ ...view, call: undefined })} />
      )}
    </>
  );
}

function Feed({
  calls,
  linkTo,
}: {
  calls: Sent<ActivityPage>["calls"];
  linkTo: (id: string) => string;
}): ReactNode {
  return (
    <ol className="card rows feed" aria-label="Calls, the newest first">
      {calls.map(({ id, at, agent, mode, report, result, approvalId }) => {
        const reasons = [...new Set(report.reasons.map(({ code }) => reasonWords[code]))];
        const remarks = [
          ...reasons,
          ...(report.covered || reasons.length > 0 ? [] : ["No rule"]),
          ...(approvalId && report.outcome === "allow" ? ["Approved"] : []),
          ...(result === "returned" || result === "not_run" ? [] : [resultWords[result]]),
        ];
        return (
          <li key={id}>
            <time dateTime={at}>{clock(at)}</time>
            <OutcomeBadge outcome={report.outcome} mode={mode} />
            <Link className="clipped whole-row" href={linkTo(id)}>
              <Text>{report.preview}</Text>
            </Link>
            <small className="clipped">{remarks.join(", ")}</small>
            <small className="clipped">
              <Text>{agent}</Text>
            </small>
          </li>
        );
      })}
    </ol>
  );
}

function NoCalls({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty Icon={SearchX} title="No call fits these filters">
      <Link href="/activity">Show all calls</Link>
    </Empty>
  ) : (
    <Empty Icon={Pulse} title="No calls yet">
      Give your <code>ActionRuntime</code> this store, and run tools through <code>execute</code>,
      an adapter or <code>actionrail proxy</code>.
    </Empty>
  );
}
