// Settling a hold by MCP elicitation, for a guarded server and for the proxy. The answer is only the
// client's word that a person agreed, which is why it must be turned on.
import { isObject } from "../values/read.js";
import { visible } from "../visible.js";
import type { Rail, Stopped } from "./gate.js";
import { offer } from "./requests.js";

const KEY = "actionrail_review";
const MAX_OPEN_QUESTIONS = 1_000;
const MAX_SHOWN_LENGTH = 4_000;

export interface Question {
  readonly mode: "form";
  readonly message: string;
  readonly requestedSchema: {
    readonly type: "object";
    readonly properties: { readonly approve: { readonly type: "boolean"; readonly title: string } };
    readonly required: string[];
  };
}

/** The result that makes a client of revision 2026-07-28 ask, and then repeat its call. */
export interface InputRequired {
  readonly resultType: "input_required";
  readonly inputRequests: Record<string, { method: "elicitation/create"; params: Question }>;
  readonly requestState: string;
}

/** How a client can be asked: while its call waits, or by a result that it answers in a new call. */
export type Asking =
  | { readonly ask: (question: Question) => Promise<unknown> }
  | { readonly requestState: unknown; readonly inputResponses: unknown };

type Outcome<Value> = { readonly status: "ran"; readonly value: Value } | Stopped;

export function errorResult({ message }: Pick<Stopped, "message">): {
  content: { type: "text"; text: string }[];
  isError: true;
} {
  return { content: [{ type: "text", text: message }], isError: true };
}

/** By a client's capabilities. One that names no mode has forms, and one that names only `url` has none. */
export function showsForms(capabilities: unknown): boolean {
  const modes = isObject(capabilities) ? capabilities["elicitation"] : undefined;
  return isObject(modes) && (!modes["url"] || Boolean(modes["form"]));
}

export class Elicitations {
  /** Each `requestState` that we gave out, with its request. One is random, and good for one answer. */
  readonly #asked = new Map<string, string>();

  constructor(private readonly rail: Rail) {}

  /** Whether a client's call answers one of our questions, whose parts are then not for the tool. */
  isOurs(requestState: unknown): boolean {
    return typeof requestState === "string" && requestState.startsWith(KEY);
  }

  /** Makes the call with `attempt`. If it is held, asks the client's user, and makes it again. */
  async run<Value>(
    { name, args }: { readonly name: string; readonly args: unknown },
    attempt: () => Promise<Outcome<Value>>,
    asking: Asking,
  ): Promise<Outcome<Value> | { readonly status: "ask"; readonly result: InputRequired }> {
    const first = await attempt();
    const question = first.status === "held" ? questionOn(name, args) : undefined;
    if (first.status !== "held" || !question) return first;
    let answer: unknown;
    if ("ask" in asking) {
      answer = await asking.ask(question).catch(() => undefined);
    } else {
      // The request is bound to the arguments, so an answer counts only for the call that it was asked about.
      const state = String(asking.requestState);
      if (this.#asked.get(state) !== first.approvalId)
        return { status: "ask", result: this.#ask(first.approvalId, question) };
      this.#asked.delete(state);
      answer = isObject(asking.inputResponses) ? asking.inputResponses[KEY] : undefined;
    }
    const { action, content } = isObject(answer) ? answer : {};
    if (action !== "accept" && action !== "decline") return first;
    const approved = action === "accept" && isObject(content) && content["approve"] === true;
    await offer(this.rail, first.approvalId, approved, { by: "the MCP client's user" });
    return attempt();
  }

  #ask(approvalId: string, params: Question): InputRequired {
    const requestState = `${KEY}.${crypto.randomUUID()}`;
    const [oldest = ""] = this.#asked.keys();
    if (this.#asked.set(requestState, approvalId).size > MAX_OPEN_QUESTIONS)
      this.#asked.delete(oldest);
    return {
      resultType: "input_required",
      inputRequests: { [KEY]: { method: "elicitation/create", params } },
      requestState,
    };
  }
}

/** Shows all the arguments, which the client sent itself. Undefined where a person could not read them all. */
function questionOn(name: string, args: unknown): Question | undefined {
  const shown = JSON.stringify(args ?? {}, (_, value: unknown) =>
    typeof value === "bigint" ? String(value) : value,
  );
  const message = visible(`Allow ${name} with ${shown}?`);
  if (message.length > MAX_SHOWN_LENGTH) return undefined;
  const properties = { approve: { type: "boolean", title: "Approve this call" } } as const;
  return {
    mode: "form",
    message,
    requestedSchema: { type: "object", properties, required: ["approve"] },
  };
}
