// Policies without a Source. ActionRail gives a full Decision; a peer gives a bare boolean, from
// inputs that were reshaped for it outside the timer.
import { Environment } from "@marcbachmann/cel-js";
import { ActionRuntime, type Decision } from "actionrail";
import { compileRules, importRules, seededRandom, type Round, type Scenario } from "../scenario.js";

const CALLS = 1_000;
const ROUND_MS = 100;

interface Call {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  readonly ctx: Record<string, unknown>;
  readonly allowed: boolean;
}

interface Policy {
  readonly about: string;
  /** Each tool's rules for ActionRail, and the same as one CEL expression. */
  readonly tools: Readonly<Record<string, { rules: object; cel: string }>>;
  readonly celTypes: Readonly<Record<string, string>>;
  readonly call: (random: (limit: number) => number) => Call;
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

function scenario(name: string, { about, tools, celTypes, call }: Policy): Scenario {
  const random = seededRandom();
  // Through JSON, as a model's calls arrive.
  const makeCalls = (): Call[] =>
    JSON.parse(JSON.stringify(Array.from({ length: CALLS }, () => call(random)))) as Call[];
  const entries = Object.entries(tools);
  return {
    about,
    prepare() {
      const module = compileRules(name, {
        tools: Object.fromEntries(entries.map(([tool, { rules }]) => [tool, rules])),
      });
      return Promise.resolve({ settings: { module } });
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
      "@marcbachmann/cel-js"() {
        const environment = new Environment();
        for (const [variable, type] of Object.entries(celTypes))
          environment.registerVariable(variable, type);
        const programs = new Map(entries.map(([tool, { cel }]) => [tool, environment.parse(cel)]));
        const calls = makeCalls();
        const inputs = calls.map(({ tool, args, ctx }) => ({
          tool,
          variables: { ...args, ...ctx },
        }));
        const [only] = programs.size === 1 ? programs.values() : [];
        return timed(
          calls,
          inputs,
          ({ tool, variables }) => (only ?? programs.get(tool))?.(variables) === true,
        );
      },
    },
  };
}

function payment(limit: number): { rules: object; cel: string } {
  return {
    rules: {
      policy: 'ctx.role != "guest"',
      args: {
        amount: { policy: `0 < amount <= ${limit}` },
        currency: { policy: 'currency in ["USD", "EUR", "GBP"]' },
        quantity: { policy: "quantity <= 10" },
        method: { policy: 'method != "cash"' },
      },
    },
    cel: `role != "guest" && amount > 0.0 && amount <= ${limit}.0 && currency in ["USD", "EUR", "GBP"] && quantity <= 10.0 && method != "cash"`,
  };
}

function paymentCall(tool: string, limit: number, random: (limit: number) => number): Call {
  const args = {
    amount: random(limit * 110) / 100,
    currency: random(20) === 0 ? "JPY" : ["USD", "EUR", "GBP"][random(3)],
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

const paymentTypes = {
  role: "string",
  amount: "double",
  currency: "string",
  quantity: "double",
  method: "string",
};

export const policyScenarios = {
  "policy-clauses": scenario("clauses", {
    about: "six clauses over four arguments",
    tools: { pay: payment(200) },
    celTypes: paymentTypes,
    call: (random) => paymentCall("pay", 200, random),
  }),
  "policy-preview": scenario("preview", {
    about: "the six clauses, on a tool whose preview shows two values",
    tools: {
      pay: {
        ...payment(200),
        rules: { ...payment(200).rules, write: { preview: "Pay {amount} {currency}" } },
      },
    },
    celTypes: paymentTypes,
    call: (random) => paymentCall("pay", 200, random),
  }),
  "policy-list": scenario("list", {
    about: "two clauses on each of 20 items",
    tools: {
      order: {
        rules: { args: { "items[]": { policy: "value.price <= 500 && value.quantity >= 1" } } },
        cel: "items.all(item, item.price <= 500.0 && item.quantity >= 1.0)",
      },
    },
    celTypes: { items: "list" },
    call(random) {
      const items = Array.from({ length: 20 }, () => ({
        price: random(50_500) / 100,
        quantity: 1 + random(5),
      }));
      return {
        tool: "order",
        args: { items },
        ctx: {},
        allowed: items.every(({ price }) => price <= 500),
      };
    },
  }),
  "policy-tools": scenario("tools", {
    about: "the six clauses, for one of 200 tools by name",
    tools: Object.fromEntries(
      Array.from({ length: 200 }, (_, i) => [`pay_${i}`, payment(100 + i)]),
    ),
    celTypes: paymentTypes,
    call(random) {
      const i = random(200);
      return paymentCall(`pay_${i}`, 100 + i, random);
    },
  }),
};
