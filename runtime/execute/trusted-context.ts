import { AsyncLocalStorage } from "#async-context";

const current = new AsyncLocalStorage<object>();

/**
 * Gives `ctx` to every call that `work` decides or executes without a context of its own.
 *
 * @example
 * await trustedContext({ customer_id: session.customerId }, () => agent.run(message));
 */
export function trustedContext<T>(ctx: object, work: () => T): T {
  return current.run(ctx, work);
}

export function currentContext(): object | undefined {
  return current.getStore();
}
