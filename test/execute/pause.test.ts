import { expect, onTestFinished, test, vi } from "vitest";
import { pause } from "../../runtime/execute/pause.js";

test.each([-500, Infinity])("a pause of %d ms makes Node print no warning", async (ms) => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  await pause(ms, undefined, Promise.resolve());
  expect(warn).not.toHaveBeenCalled();
});
