import { useMutation } from "@tanstack/react-query";
import { Check, Clock, X } from "lucide-react";
import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import type { Report } from "../../../runtime/decision.js";
import { isWithin } from "../../../runtime/preview.js";
import { client, send, useCanChange, type Queue, type Sent } from "../api.js";
import { ago, timeLeft } from "../format.js";
import { Badge } from "../parts/badges.js";
import { Rules } from "../parts/rules.js";
import { Arguments, Text } from "../parts/text.js";

/** The queue is live, so a call can slide under a finger that is on its way to another's button. */
const SETTLE_MS = 600;
const URGENT_MS = 300_000;

interface Props {
  readonly call: Sent<Queue>["pending"][number];
  readonly position: number;
  /** The server's clock. */
  readonly now: string;
  readonly isLinked: boolean;
  readonly onAnswer: (text: string, failed: boolean) => void;
}

export function HeldCall({ call, position, now, isLinked, onAnswer }: Props): ReactNode {
  const { id, agent, report, rules, createdAt, expiresAt } = call;
  const [card, titleId, canChange] = [useRef<HTMLElement>(null), useId(), useCanChange()];
  const [note, setNote] = useState("");
  const [restsAt, rest] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => rest(position), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [position]);
  useEffect(() => {
    if (isLinked) card.current?.focus();
  }, [isLinked, card]);

  const settle = useMutation({
    mutationFn: (verb: "approve" | "reject") =>
      send(`/api/approvals/${id}/${verb}`, "POST", { note }),
    onSuccess(_, verb) {
      onAnswer(`${verb === "approve" ? "Approved" : "Rejected"}: ${report.preview}`, false);
      (card.current?.nextElementSibling as HTMLElement | null)?.focus({ preventScroll: true });
    },
    onError: ({ message }) => onAnswer(message, true),
    onSettled: () => client.invalidateQueries({ queryKey: ["/api/approvals"] }),
  });
  const isReady = canChange && restsAt === position && !settle.isPending;
  const answer = (verb: "approve" | "reject"): void => void (isReady && settle.mutate(verb));

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.target instanceof HTMLInputElement) {
      if (event.key === "Escape" || event.key === "Enter") card.current?.focus();
    } else if (event.key === "a") answer("approve");
    else if (event.key === "r") answer("reject");
    else if (event.key === "n") {
      event.preventDefault();
      card.current?.querySelector("input")?.focus();
    }
  }

  const leftMs = Date.parse(expiresAt) - Date.parse(now);
  return (
    <article
      ref={card}
      className="card held"
      tabIndex={-1}
      aria-labelledby={titleId}
      onKeyDown={onKeyDown}
    >
      <header>
        <div>
          <h2 id={titleId} tabIndex={report.preview.length > 200 ? 0 : undefined}>
            <Text>{report.preview}</Text>
          </h2>
          <small>
            <Text>{agent}</Text> ·{" "}
            <code>
              <Text>{report.tool}</Text>
            </code>{" "}
            · {ago(createdAt)}
          </small>
        </div>
        <Badge tone={leftMs < URGENT_MS ? "block" : "plain"}>
          <Clock />
          {timeLeft(leftMs)} left
        </Badge>
      </header>
      <div className="facts">
        <div>
          <h3>Arguments</h3>
          <Arguments args={report.args} withheld={withheldCauses(report)} />
          <small>
            Any outside <code>report_args</code> are not shown.
          </small>
        </div>
        <div>
          <h3>Held by</h3>
          {rules.length > 0 ? (
            <Rules rules={rules} />
          ) : (
            <small>
              The tool has no rule, and <code>unruled</code> is <code>hold</code>.
            </small>
          )}
        </div>
      </div>
      {canChange && (
        <footer>
          <input
            aria-label="Note"
            placeholder="Add a note for the record"
            maxLength={2_000}
            value={note}
            onChange={({ target }) => setNote(target.value)}
          />
          <button className="danger" aria-disabled={!isReady} onClick={() => answer("reject")}>
            <X />
            Reject
          </button>
          <button className="primary" aria-disabled={!isReady} onClick={() => answer("approve")}>
            <Check />
            Approve
          </button>
        </footer>
      )}
    </article>
  );
}

/** The arguments that hold the call and are not exported. Without them it could look harmless. */
function withheldCauses({ args, reasons }: Report): string[] {
  const isShown = (path: string): boolean => Object.keys(args).some((open) => isWithin(path, open));
  return [...new Set(reasons.flatMap(({ argument }) => argument ?? []))].filter(
    (path) => !isShown(path),
  );
}
