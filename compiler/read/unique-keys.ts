/**
 * `JSON.parse`, but a repeated key is an error: readers differ on which of the two counts.
 * lossless-json would find one too, but it recurses, and a schema may be of any depth.
 */
export function parseWithUniqueKeys(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const open: Set<string>[] = [];
  const tokens = text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g);
  for (const { 0: token, 1: quoted, 2: colon, index } of tokens) {
    if (token === "{") open.push(new Set());
    else if (token === "}") open.pop();
    else if (colon) {
      const key = JSON.parse(quoted as string) as string;
      if (open.at(-1)?.has(key)) {
        const line = text.slice(0, index).split("\n").length;
        throw new Error(`the key \`${key}\` is repeated on line ${line}`);
      }
      open.at(-1)?.add(key);
    }
  }
  return value;
}
