import { userInfo } from "node:os";

const warned = new Set<string>();

/** Give it our own messages, never a driver's, which may quote a value. */
export function warnOnce(warning: string): void {
  if (warned.size < warned.add(warning).size) console.error(`warning: ${warning}`);
}

export function whenStopped(): Promise<unknown> {
  return new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
}

export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no entry in the system.
    return "owner";
  }
}
