// The one path from a call to its effect: copy, lock, decide, record, run, record, unlock.
import { refused, type Decision, type Report } from "../decision.js";
import { notify } from "../notify.js";
import type { DecideOptions } from "../options.js";
import { noReasons, refusal, type Reason } from "../reason.js";
import type { RuleSet } from "../rule-set.js";
import { policy } from "../rule.js";
import type { ToolSettings } from "../tool.js";
import { own } from "../values/fields.js";
import { isObject, type Fields } from "../values/read.js";
import { Verdict } from "../verdict.js";
import { Claims } from "./claims.js";
import { judge, type Judged } from "./judge.js";
import type { Attempt, Ledger, Mode, ToolResult } from "./ledger.js";
import { Locks } from "./locks.js";
import { pause } from "./pause.js";
import { copy, spell } from "./snapshot.js";

const REVIEW_POLL_MS = 200;

export type Execution<Value> =
  | { readonly status: "ran"; readonly value: Value; readonly decision: Decision }
  | { readonly status: "held"; readonly approvalId: string; readonly decision: Decision }
  | { readonly status: "blocked"; readonly decision: Decision };

export interface ExecuteOptions {
  /** How long to wait for the review of a held call. By default it is returned as held at once. */
  readonly waitMs?: number | undefined;
  /** Once it is aborted the tool is not started, and `execute` rejects with its reason. */
  readonly signal?: AbortSignal | undefined;
  /** Called with each request that the call starts to wait for. An error in it changes nothing. */
  readonly onHold?: ((approvalId: string, decision: Decision) => unknown) | undefined;
}

/** What `execute` takes from its ActionRuntime. */
export interface Host {
  readonly ledger: Ledger;
  readonly context: RuleSet["context"];
  readonly lockTimeoutMs: number;
  readonly options: DecideOptions;
  readonly decide: (name: string, args: unknown, ctx: object) => Decision | Promise<Decision>;
  readonly observe: (report: Report, mode: Mode, ran: boolean) => void;
}

export interface Request<Args> {
  readonly tool: ToolSettings;
  readonly mode: Mode;
  readonly args: Args;
  readonly ctx: unknown;
}

/** A request with values of its own. Without a binding, they could not be copied. */
interface Snapshot<Args> extends Request<Args> {
  readonly ctx: Fields;
  readonly binding?: string;
}

export async function execute<Args, Value>(
  host: Host,
  request: Request<Args>,
  run: (args: Args) => Value,
  { waitMs = 0, signal, onHold }: ExecuteOptions = {},
): Promise<Execution<Awaited<Value>>> {
  const call = snapshot(request, host.context);
  const until = performance.now() + waitMs;
  const waiting = (): boolean => performance.now() < until;
  for (;;) {
    const execution = await attempt(host, call, run, signal);
    if (execution.status !== "held" || !waiting()) return execution;
    void notify(onHold, execution.approvalId, execution.decision);
    // No lock is held meanwhile. A store that is down leaves the call as pending as it was.
    for (let status: unknown = "pending"; status === "pending";) {
      await pause(Math.min(REVIEW_POLL_MS, until - performance.now()), signal);
      signal?.throwIfAborted();
      status = await host.ledger.statusOf(execution.approvalId).catch(() => "pending");
      if (status === "pending" && !waiting()) return execution;
    }
  }
}

function snapshot<Args>(
  request: Request<Args>,
  { keys, declared }: RuleSet["context"] = { keys: [], declared: false },
): Snapshot<Args> {
  try {
    const given = isObject(request.ctx) ? request.ctx : {};
    // By name, as a class's getters are not among its own fields.
    const read = Object.fromEntries(
      keys.map((key) => [key, key in Object.prototype ? own(given, key) : given[key]]),
    );
    const [args, ctx] = copy([request.args, declared ? read : { ...given, ...read }] as const);
    return { ...request, args, ctx, binding: spell([request.tool.name, args ?? {}, ctx]) };
  } catch {
    // Too much, a cycle, a getter that throws, or a value that cannot be cloned.
    return { ...request, ctx: {} };
  }
}

async function attempt<Args, Value>(
  host: Host,
  call: Snapshot<Args>,
  run: (args: Args) => Value,
  signal: AbortSignal | undefined,
): Promise<Execution<Awaited<Value>>> {
  signal?.throwIfAborted();
  const id = crypto.randomUUID();
  const claims = new Claims(new Verdict("allow", noReasons), host.options);
  try {
    if (call.binding) call.tool.claim?.(isObject(call.args) ? call.args : {}, call.ctx, claims);
  } catch (fault) {
    claims.fault(policy(`${call.tool.name}/lock`, { onFail: "block" }), fault);
    claims.locks.clear();
  }
  const locks = new Locks(id, claims.locks);
  let result: ToolResult | undefined;
  try {
    const { decision, runs, approvalId, report, recorded } = await admit(
      host,
      call,
      id,
      claims,
      locks,
      signal,
    );
    if (runs || !recorded) result = "not_run";
    host.observe(report, call.mode, runs);
    if (!runs)
      return decision.outcome === "hold"
        ? { status: "held", approvalId: approvalId as string, decision }
        : { status: "blocked", decision };
    signal?.throwIfAborted();
    result = "threw";
    const value = await locks.around(() => run(call.args));
    result = "returned";
    return { status: "ran", value, decision };
  } finally {
    await Promise.all([result && host.ledger.finish?.(id, result), locks.release()]);
  }
}

async function admit(
  { ledger, lockTimeoutMs, decide }: Host,
  { tool, mode, args, ctx, binding }: Snapshot<unknown>,
  id: string,
  { charges, verdict }: Claims,
  locks: Locks,
  signal: AbortSignal | undefined,
): Promise<Judged & { recorded?: true }> {
  const attempt: Attempt = {
    id,
    mode,
    version: tool.version ?? "",
    binding: binding ?? id,
    charges,
  };
  const storeDown = (error: unknown): readonly Reason[] =>
    refusal("store_unavailable", (error as Error).message);
  const obstacles = await locks
    .acquire(ledger, lockTimeoutMs, signal)
    .then(
      (locked) =>
        locked
          ? noReasons
          : refusal("lock_timeout", "another call on the same record is still running"),
      storeDown,
    );
  signal?.throwIfAborted();
  const ruled = binding
    ? await decide(tool.name, args, ctx)
    : refused(
        tool.name,
        "invalid_argument",
        "the arguments and context must be plain data, within the limit of 10 MB",
      );
  signal?.throwIfAborted();
  const more = [...verdict.reasons, ...obstacles];
  if (obstacles[0]?.code === "store_unavailable") return judge(ruled, more, undefined, attempt);
  try {
    const judged = await ledger.admit(attempt, (open, overLimit) => {
      const exceeded = charges.filter((_, i) => overLimit[i]).map(({ rule }) => rule.failure);
      return judge(ruled, [...more, ...exceeded], open, attempt);
    });
    return { ...judged, recorded: true };
  } catch (error) {
    return judge(ruled, [...more, ...storeDown(error)], undefined, attempt);
  }
}
