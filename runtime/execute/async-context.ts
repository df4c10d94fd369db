// For platforms other than Node. Where there is no AsyncLocalStorage, a value lasts only until the
// first `await`: a call then blocks for want of context, and never gets another request's.
import type { AsyncLocalStorage as NodeStorage } from "./async-context.node.js";

class SyncStorage<T> {
  #value: T | undefined;

  getStore(): T | undefined {
    return this.#value;
  }

  run<R>(value: T, work: () => R): R {
    const outer = this.#value;
    this.#value = value;
    try {
      return work();
    } finally {
      this.#value = outer;
    }
  }
}

export const AsyncLocalStorage = ((globalThis as { AsyncLocalStorage?: unknown })
  .AsyncLocalStorage ?? SyncStorage) as typeof NodeStorage;
