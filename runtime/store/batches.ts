import { setImmediate } from "node:timers/promises";

/** Each item may take a turn, and PostgreSQL has room for a few thousand of those. */
export const MAX_BATCH = 100;

/** Hands `run` the items that arrive in one turn of the event loop, and gives its result to each. */
export function batched<Item, Result>(
  run: (items: readonly [Item, ...Item[]]) => Promise<Result>,
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; result: Promise<Result> } | undefined;
  return (item) => {
    if (open && open.items.length < MAX_BATCH) open.items.push(item);
    else {
      const items: [Item, ...Item[]] = [item];
      const result = setImmediate().then(() => {
        if (open?.items === items) open = undefined;
        return run(items);
      });
      open = { items, result };
    }
    return open.result;
  };
}

/** SQLite takes 32,766 parameters in a statement. */
export function inChunks<T>(items: readonly T[], size = 1_000): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}
