import { expect, onTestFinished } from "vitest";
import { gate } from "../support/executing.js";

/** Starts a call, waits until its tool runs, and gives a function that lets the tool end. */
export async function running(rail, name = "t", args = { id: "a" }, ctx = {}) {
  const [started, finish] = [gate(), gate()];
  const call = rail.execute(name, args, ctx, () => (started.open(), finish));
  onTestFinished(() => (finish.open(), call));
  expect(await Promise.race([started, call])).toBeUndefined();
  return () => (finish.open(), call);
}
