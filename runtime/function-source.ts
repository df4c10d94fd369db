import { Deadline, timeoutOf, type TimeoutOption } from "./deadline.js";
import { fillPath } from "./fill-path.js";
import {
  MAX_ROWS,
  permanent,
  tooManyRows,
  type Bound,
  type Row,
  type SourceAdapter,
  type SourceFunction,
} from "./source.js";
import { isObject } from "./values/read.js";

/**
 * Gives a function Source a deadline other than the default of 5 s.
 *
 * @example
 * const crm = functionSource(findCustomers, { timeoutMs: 500 });
 */
export function functionSource(find: SourceFunction, options: TimeoutOption = {}): SourceAdapter {
  const timeoutMs = timeoutOf(options);
  return {
    async lookup(lookup, values) {
      // Made on demand: a signal costs more than all the rest of a decision.
      let controller: AbortController | undefined;
      const control = (): AbortController => (controller ??= new AbortController());
      const found = find({
        query: lookup.query,
        path: lookup.path === undefined ? undefined : fillPath(lookup.path, lookup, values),
        params: Object.fromEntries(lookup.params.map((name, i) => [name, values[i] as Bound])),
        get signal() {
          return control().signal;
        },
      });
      const rows = await new Deadline(timeoutMs).race(Promise.resolve(found), () =>
        control().abort(),
      );
      return { rows: checkedRows(rows) };
    },
    close: () => Promise.resolve(),
  };
}

function checkedRows(rows: unknown): readonly Row[] {
  if (Array.isArray(rows)) {
    if (rows.length > MAX_ROWS) throw tooManyRows();
    // `[await findOne()]` holds null or undefined when nothing was found, and that is not a row.
    if (rows.findIndex((row) => !isObject(row)) === -1) return rows as Row[];
  }
  throw permanent("the function must return a list of objects");
}
