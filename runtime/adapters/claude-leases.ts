// A tool that runs in another process is one `gate.run` to us, from the hook before it to the hook after.
import type { ExecuteOptions } from "../execute/executor.js";
import { spell } from "../execute/snapshot.js";
import type { Gate, Stopped } from "./gate.js";

export interface OutsideCall {
  readonly id: string;
  readonly name: string;
  readonly args: unknown;
  /** Whose turn made the call. */
  readonly session?: string | undefined;
  readonly agent?: string | undefined;
}

interface Lease {
  readonly call: OutsideCall;
  readonly binding: string;
  /** Resolves once the result is recorded and the locks are free. */
  readonly end: (returned: boolean) => Promise<unknown>;
}

export class Leases {
  readonly #open = new Set<Lease>();

  constructor(
    private readonly gate: Gate,
    private readonly leaseMs: number,
  ) {}

  /** Undefined if the call may run. It then holds its locks until it is ended, or `leaseMs` has passed. */
  async begin(
    call: OutsideCall,
    ctx: object | undefined,
    options: ExecuteOptions,
  ): Promise<Stopped | undefined> {
    const { promise: admitted, resolve: admit } = Promise.withResolvers<undefined>();
    const tool = (args: unknown): Promise<void> =>
      new Promise((resolve, reject) => {
        const lease: Lease = {
          call,
          binding: spell([call.name, args]),
          end: (returned) => {
            clearTimeout(timer);
            this.#open.delete(lease);
            if (returned) resolve();
            else reject(new Error("The tool failed, or its end was not reported."));
            return running.catch(() => {});
          },
        };
        const timer = setTimeout(() => void lease.end(false), this.leaseMs).unref();
        this.#open.add(lease);
        admit(undefined);
      });
    const running = this.gate.run(call.name, call.args, ctx, tool, options);
    const first = await Promise.race([admitted, running]);
    return first?.status === "ran" ? undefined : first;
  }

  /** Whether this very call has been admitted, and still holds its locks. */
  covers({ id, name, args }: OutsideCall): boolean {
    const binding = spell([name, args]);
    return [...this.#open].some((lease) => lease.call.id === id && lease.binding === binding);
  }

  async end(which: (call: OutsideCall) => boolean, returned = false): Promise<void> {
    const leases = [...this.#open].filter(({ call }) => which(call));
    await Promise.all(leases.map((lease) => lease.end(returned)));
  }
}
