/** Characters that would hide text from a reviewer, reorder it, or steer a terminal. */
export const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function visible(text: string): string {
  return text.replace(HIDDEN, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

/** JSON that spells them out, and still parses to the same value. */
export function visibleJson(value: unknown, indent?: number): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  // JSON has escaped the line breaks in its strings, so one that is left is layout.
  return JSON.stringify(value, null, indent).replace(HIDDEN, (hidden) =>
    hidden === "\n" ? hidden : hidden.split("").map(escape).join(""),
  );
}
