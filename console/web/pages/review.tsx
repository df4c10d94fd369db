import { CircleCheck, Inbox } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { useCanChange, useQueue, type Queue, type Sent } from "../api.js";
import { count } from "../format.js";
import { StatusBadge } from "../parts/badges.js";
import { Empty, Heading, Loaded, Problem } from "../parts/page.js";
import { Text } from "../parts/text.js";
import { HeldCall } from "./held-call.js";

export function Review(): ReactNode {
  const [queue, canChange] = [useQueue(), useCanChange()];
  const [told, tell] = useState<{ text: string; failed: boolean }>();
  useEffect(() => {
    addEventListener("keydown", moveFocus);
    return () => removeEventListener("keydown", moveFocus);
  }, []);
  return (
    <>
      <Heading
        title="Review"
        about={
          canChange
            ? "An approved call runs once, after its rules have run again."
            : "You are a viewer. A reviewer can settle these calls."
        }
      >
        {canChange && (
          <small className="keys">
            <kbd>J</kbd>
            <kbd>K</kbd> move <kbd>A</kbd> approve <kbd>R</kbd> reject <kbd>N</kbd> note
          </small>
        )}
      </Heading>
      {/* Over the page, since a message must not move the buttons. */}
      <div className="toast" role="status">
        {told &&
          (told.failed ? (
            <Problem key={told.text}>{told.text}</Problem>
          ) : (
            <p key={told.text} className="notice allow">
              <CircleCheck />
              <Text>{told.text}</Text>
            </p>
          ))}
      </div>
      <Loaded query={queue}>
        {(data) => (
          <>
            <Waiting queue={data} onAnswer={(text, failed) => tell({ text, failed })} />
            {data.settled.length > 0 && <Settled settled={data.settled} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function moveFocus({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
  const step = key === "j" ? 1 : key === "k" ? -1 : 0;
  if (step === 0 || ctrlKey || metaKey || altKey || target instanceof HTMLInputElement) return;
  const cards = [...document.querySelectorAll<HTMLElement>(".held")];
  const at = cards.findIndex((card) => card.contains(document.activeElement));
  cards[at === -1 ? 0 : at + step]?.focus();
}

function Waiting({
  queue: { pending, total, now },
  onAnswer,
}: {
  queue: Sent<Queue>;
  onAnswer: (text: string, failed: boolean) => void;
}): ReactNode {
  const linked = useSearchParams()[0].get("request");
  if (total === 0) {
    return (
      <Empty Icon={Inbox} title="Nothing is waiting">
        A call that a rule holds appears here at once. See what agents are doing in{" "}
        <Link href="/activity">Activity</Link>, or start the Console with <code>--notify</code> to
        hear of each hold.
      </Empty>
    );
  }
  return (
    <div className="stack">
      {pending.map((call, position) => (
        <HeldCall
          key={call.id}
          {...{ call, position, now, onAnswer }}
          isLinked={call.id === linked}
        />
      ))}
      {total > pending.length && (
        <small>
          Showing {count(pending.length)} of {count(total, "waiting call")}. The rest move up as
          these are settled.
        </small>
      )}
    </div>
  );
}

function Settled({ settled }: Pick<Sent<Queue>, "settled">): ReactNode {
  return (
    <section>
      <h2>Settled lately</h2>
      <ul className="card rows settled">
        {settled.map(({ id, status, report, by, note }) => (
          <li key={id}>
            <StatusBadge status={status} />
            <span className="clipped">
              <Text>{report.preview}</Text>
            </span>
            <small className="clipped">
              <Text>{`${by}${note ? `: ${note}` : ""}`}</Text>
            </small>
          </li>
        ))}
      </ul>
    </section>
  );
}
