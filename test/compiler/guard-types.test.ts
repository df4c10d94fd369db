import { expect, test } from "vitest";
import { moduleOf } from "../support/rules.js";
import { read } from "../support/scratch.js";
import { typeErrors } from "../support/type-check.js";

const opening = `
import { ActionRuntime, type Decision, type RuleSet } from "actionrail";
import { http } from "actionrail/http";
import { sqlite } from "actionrail/sqlite";
import refunds, { guardIssueRefund } from "./refunds.js";
import trips, { guardBookTrip } from "./trips.js";
interface Order { id: string }
interface Session { customer_id: string; locale: string }
const sources = { "billing-production": sqlite("x.db"), other: http("https://x.example") };
const [args, ctx] = [{ order_id: "o", amount: 1 }, { customer_id: "c" }];
const [flights, agent] = [[{ date: "d", price: 1 }], { role: "agent", limit: 1 }];
const rail = new ActionRuntime(refunds, { sources });
export { args, ctx, flights, agent, rail, trips, guardIssueRefund, guardBookTrip, type Decision, type Order, type Session, type RuleSet };
`;

const accepted = [
  "guardIssueRefund(args, ctx, sources) satisfies Promise<Decision>",
  "guardIssueRefund(args, {} as Session, { 'billing-production': async (): Promise<Order[]> => [] })",
  "guardBookTrip({ flights }, agent) satisfies Decision",
  "guardBookTrip({ flights: [{ date: 'd', price: 1, seat: '1A' }], note: null, address: { country: 'DE', zip: '1' } }, agent)",
  "rail.decide('issue_refund', JSON.parse('{}'), ctx) satisfies Promise<Decision>",
  "rail.decide('get_order', args) satisfies Decision",
  "new ActionRuntime(trips).decide('any name' as string, null) satisfies Decision",
  "rail.wrap('issue_refund', ({ amount }) => amount + 1)(args, ctx).then((done) => done.status === 'ran' && done.value.toFixed())",
  "rail.execute('any name', args, ctx, async ({ order_id }) => order_id).then((done) => done.status === 'held' && done.approvalId.length)",
  "new ActionRuntime(refunds as RuleSet, { sources })",
];

const refused = [
  "guardIssueRefund({ order_id: 'o', amount: '1' }, ctx, sources)",
  "guardIssueRefund({ order_id: 'o' }, ctx, sources)",
  "guardIssueRefund({ order_id: 'o', amount: 1, amonut: 1 }, ctx, sources)",
  "guardIssueRefund(args, { customerId: 'c' }, sources)",
  "guardIssueRefund(args, { customer_id: 7 }, sources)",
  "guardIssueRefund(args, { customer_id: null }, sources)",
  "guardIssueRefund(args, ctx, { billing: sqlite('x.db') })",
  "guardIssueRefund(args, ctx, { 'billing-production': 'sqlite:x.db' })",
  "guardIssueRefund(args, ctx, sources).outcome",
  "guardBookTrip({ flights: [{ date: 'd', price: '1' }] }, agent)",
  "guardBookTrip({ flights }, { role: 'agent' })",
  "rail.wrap('issue_refunds', () => 1)",
  "rail.wrap('issue_refund', () => 1)({ order_id: 'o', amount: '1' }, ctx)",
  "rail.execute('issue_refund', args, ctx, () => 1).then((done) => done.value)",
  "new ActionRuntime(refunds)",
  "new ActionRuntime(refunds, { sources: { other: sqlite('x.db') } })",
  "rail.decide('issue_refund', args, ctx).outcome",
  "rail.decide('any name' as string, args, ctx).outcome",
];

test("tsc accepts right calls, and refuses each wrong one", async () => {
  const errors = typeErrors({
    "refunds.ts": read("generated/refunds.ts"),
    "trips.ts": await moduleOf(read("test/fixtures/golden/policies.yaml")),
    "use.ts": opening + [...accepted, ...refused].join(";\n"),
  });
  const calls = [...opening.split("\n").slice(0, -1), ...accepted, ...refused];
  const flagged = errors.map((error) => calls[/^use\.ts:(\d+)/.exec(error)?.[1] - 1] ?? error);
  expect([...new Set(flagged)]).toEqual(refused);
});
