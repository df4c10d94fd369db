// Policies without a Source. ActionRail gives a full Decision; a peer gives a bare boolean, from
// inputs that were reshaped for it outside the timer.
import { ActionRuntime, type Decision } from "actionrail";
import { CURRENCIES, REFERENCE, type Call, type Peer, type Policy } from "../policy-job.js";
import {
  compileRules,
  importPeer,
  importRules,
  seededRandom,
  type Round,
  type Scenario,
} from "../scenario.js";

const CALLS = 1_000;
const ROUND_MS = 100;

const peerFiles = {
  "@marcbachmann/cel-js": "cel",
  "json-logic-engine": "json-logic",
  Ajv: "ajv",
  CASL: "casl",
  Cedar: "cedar",
};
const BY_HAND = "doubles, by hand";

type PeerName = keyof typeof peerFiles;

const ALL = Object.keys(peerFiles) as PeerName[];

type Random = (limit: number) => number;

interface Job {
  readonly about: string;
  readonly tools: Readonly<Record<string, Policy>>;
  readonly call: (random: Random) => Call;
  readonly peers: readonly (PeerName | typeof BY_HAND)[];
  readonly preview?: string;
}

export function rulesOf(policy: Policy): object {
  switch (policy.kind) {
    case "payment":
      return {
        policy: 'ctx.role != "guest"',
        args: {
          amount: { policy: `0 < amount <= ${policy.limit}` },
          currency: { policy: `currency in ${JSON.stringify(CURRENCIES)}` },
          quantity: { policy: "quantity <= 10" },
          method: { policy: 'method != "cash"' },
        },
      };
    case "items":
      return { args: { "items[]": { policy: "value.price <= 500 && value.quantity >= 1" } } };
    case "total":
      return {
        args: {
          items: { policy: "sum(items.map(item, item.price * item.quantity)) <= ctx.budget" },
        },
      };
    case "pattern":
      return { args: { account: { policy: `account.matches("${REFERENCE}")` } } };
  }
}

function timed<Input>(
  calls: readonly Call[],
  inputs: readonly Input[],
  allows: (input: Input) => boolean,
): Round {
  const expected = calls.map(({ allowed }) => allowed);
  const decideAll = (): void => {
    for (let i = 0; i < CALLS; i++) {
      if (allows(inputs[i] as Input) !== expected[i])
        throw new Error(`Wrong answer for call ${i}.`);
    }
  };
  return () => {
    const [started, before] = [performance.now(), process.cpuUsage()];
    let decided = 0;
    for (; performance.now() - started < ROUND_MS; decided += CALLS) decideAll();
    const { user, system } = process.cpuUsage(before);
    return ((user + system) * 1000) / decided;
  };
}

function scenario({ about, tools, call, peers, preview }: Job): Scenario {
  const random = seededRandom();
  // Through JSON, as a model's calls arrive.
  const makeCalls = (): Call[] =>
    JSON.parse(JSON.stringify(Array.from({ length: CALLS }, () => call(random)))) as Call[];
  const entries = Object.entries(tools);

  const contender = (name: Job["peers"][number]) => async (): Promise<Round> => {
    const calls = makeCalls();
    if (name === BY_HAND) return timed(calls, calls, inexactTotal);
    const peer = await importPeer<Peer>(peerFiles[name]);
    const programs = new Map(entries.map(([tool, policy]) => [tool, peer.compile(policy, tool)]));
    const [only] = programs.size === 1 ? programs.values() : [];
    if (only)
      return timed(
        calls,
        calls.map((one) => peer.reshape(one)),
        only,
      );
    const inputs = calls.map((one) => ({ tool: one.tool, input: peer.reshape(one) }));
    return timed(calls, inputs, ({ tool, input }) => programs.get(tool)?.(input) === true);
  };

  return {
    about,
    prepare() {
      const write = preview && { write: { preview } };
      const rules = entries.map(
        ([tool, policy]) => [tool, { ...rulesOf(policy), ...write }] as const,
      );
      return Promise.resolve({
        settings: { module: compileRules("policy", { tools: Object.fromEntries(rules) }) },
      });
    },
    contenders: {
      async ActionRail(settings) {
        const [rail, calls] = [new ActionRuntime(await importRules(settings)), makeCalls()];
        // Kept, so that V8 cannot optimize the Decision away.
        const kept: { decision?: Decision } = {};
        return timed(
          calls,
          calls,
          ({ tool, args, ctx }) =>
            (kept.decision = rail.decide(tool, args, ctx) as Decision).outcome === "allow",
        );
      },
      ...Object.fromEntries(peers.map((name) => [name, contender(name)])),
    },
  };
}

export function paymentCall(tool: string, limit: number, random: Random): Call {
  const args = {
    amount: random(limit * 110) / 100,
    currency: random(20) === 0 ? "JPY" : CURRENCIES[random(3)],
    quantity: random(20) === 0 ? 11 : 1 + random(10),
    method: random(20) === 0 ? "cash" : ["card", "wallet"][random(2)],
  };
  const role = random(20) === 0 ? "guest" : "agent";
  const allowed =
    role !== "guest" &&
    args.amount > 0 &&
    args.amount <= limit &&
    args.currency !== "JPY" &&
    args.quantity <= 10 &&
    args.method !== "cash";
  return { tool, args, ctx: { role }, allowed };
}

export function paymentTools(count: number): Record<string, Policy> {
  return Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`pay_${i}`, { kind: "payment", limit: 100 + i }]),
  );
}

function payments(count: number, about: string, more?: Partial<Job>): Scenario {
  const call = (random: Random): Call => {
    const i = random(count);
    return paymentCall(`pay_${i}`, 100 + i, random);
  };
  return scenario({ about, tools: paymentTools(count), call, peers: ALL, ...more });
}

function itemsOf(length: number, random: Random): { price: number; quantity: number }[] {
  const dearest = 50_000 + 10_000 / length;
  return Array.from({ length }, () => ({ price: random(dearest) / 100, quantity: 1 + random(5) }));
}

function list(length: number): Scenario {
  return scenario({
    about: `two clauses on each of ${length} items`,
    tools: { order: { kind: "items" } },
    peers: ALL.filter((name) => name !== "Cedar"),
    call(random) {
      const items = itemsOf(length, random);
      return {
        tool: "order",
        args: { items },
        ctx: {},
        allowed: items.every(({ price }) => price <= 500),
      };
    },
  });
}

function total(length: number): Scenario {
  return scenario({
    about: `the exact total of ${length} prices times quantities`,
    tools: { order: { kind: "total" } },
    peers: [BY_HAND],
    call(random) {
      const [items, budget] = [itemsOf(length, random), 800 * length + 0.005];
      const cents = items.reduce(
        (sum, { price, quantity }) => sum + Math.round(price * 100) * quantity,
        0,
      );
      return { tool: "order", args: { items }, ctx: { budget }, allowed: cents <= budget * 100 };
    },
  });
}

function inexactTotal({ args, ctx }: Call): boolean {
  const items = args["items"] as ReturnType<typeof itemsOf>;
  return (
    items.reduce((sum, { price, quantity }) => sum + price * quantity, 0) <= Number(ctx["budget"])
  );
}

export const policyScenarios = {
  "policy-clauses": payments(1, "six clauses over four arguments"),
  "policy-preview": payments(1, "the six clauses, on a tool whose preview shows two values", {
    preview: "Pay {amount} {currency}",
    peers: ["@marcbachmann/cel-js", "json-logic-engine", "Ajv"],
  }),
  "policy-list": list(20),
  "policy-tools": payments(200, "the six clauses, for one of 200 tools by name"),
  "wide-list": list(200),
  "wide-total-20": total(20),
  "wide-total-200": total(200),
  "wide-pattern": scenario({
    about: "a pattern on an account number; the peer's engine backtracks",
    tools: { pay: { kind: "pattern" } },
    peers: ["@marcbachmann/cel-js"],
    call(random) {
      const allowed = random(4) > 0;
      const account = `DE${10 + random(90)}${String(random(2e9)).padStart(18, "0")}${allowed ? "" : "x"}`;
      return { tool: "pay", args: { account }, ctx: {}, allowed };
    },
  }),
};
