import { expect, test } from "vitest";
import { Fault } from "../../runtime/fault.js";

export const ERROR = Symbol("an evaluation error");

/** One test for each row. A row holds the arguments, then the result. */
export function table(name, work, rows) {
  test.for(rows.map((row) => [row.slice(0, -1), row.at(-1)]))(
    `${name} of %o is %o`,
    ([operands, expected]) => {
      if (expected === ERROR) expect(() => work(...operands)).toThrow(Fault);
      else expect(work(...operands)).toEqual(expected);
    },
  );
}
