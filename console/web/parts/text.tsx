import type { ReactNode } from "react";
import type { Fields } from "../../../runtime/values/read.js";
import { HIDDEN } from "../../../runtime/visible.js";

const PARTS = new RegExp(`(${HIDDEN.source}|\\[redacted\\])`, "u");
const MAX_MARKS = 500;

/** Text that a model may have chosen. It cannot hide a character, nor reorder what stands around it. */
export function Text({ children: text }: { children: string }): ReactNode {
  const parts = text.split(PARTS);
  const shown = parts.slice(0, 2 * MAX_MARKS + 1).map((part, i) => {
    if (i % 2 === 0) return part;
    if (part === "[redacted]")
      return (
        <span key={i} className="redacted">
          redacted
        </span>
      );
    const code = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return (
      <mark key={i} title="An invisible character">
        U+{code}
      </mark>
    );
  });
  return (
    <bdi dir="ltr">
      {shown}
      {parts.length > shown.length && <mark>and more</mark>}
    </bdi>
  );
}

/** Text is shown in quotes, so that "500" does not pass for 500. */
export function Arguments({
  args,
  withheld = [],
}: {
  args: Fields;
  withheld?: readonly string[];
}): ReactNode {
  const rows = [
    ...Object.entries(args).map(([name, value]) => [name, JSON.stringify(value)] as const),
    ...withheld.map((name) => [name, "[redacted]"] as const),
  ];
  if (rows.length === 0) return null;
  return (
    <dl className="arguments">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>
            <Text>{name}</Text>
          </dt>
          <dd tabIndex={value.length > 200 ? 0 : undefined}>
            <Text>{value}</Text>
          </dd>
        </div>
      ))}
    </dl>
  );
}
