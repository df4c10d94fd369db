// What all SQL Sources share: statements written once, one deadline, and the exact-key rule.
import { Deadline, timeoutOf, type TimeoutOption } from "../../deadline.js";
import {
  permanent,
  SourceError,
  type Answer,
  type Bound,
  type Lookup,
  type Row,
} from "../../source.js";
import type { Scalar } from "../../values/bind.js";
import { failure, rethrow } from "../failure.js";
import type { InspectableSource, Inspection } from "../../inspection.js";
import {
  bindAll,
  writeStatement,
  type Form,
  type SqlDialect,
  type Statement,
} from "./statement.js";
import { parseTemplate, type Template } from "./template.js";

/** Lists of each length need a statement of their own. */
const MAX_STATEMENTS_PER_LOOKUP = 100;

export interface SqlDriver<Value> {
  readonly dialect: SqlDialect<Value>;
  run(
    statement: Statement<Value>,
    parameters: Value[],
    deadline: Deadline,
  ): Promise<readonly Row[]>;
  /** Whether the error is the one that the `probe` form raises on purpose. */
  isProbeError(cause: unknown): boolean;
  inspect(
    statement: Statement<Value>,
    parameters: Value[],
    deadline: Deadline,
  ): Promise<Inspection>;
  close(): void;
}

interface Prepared<Value> {
  readonly template: Template;
  readonly hasKeys: boolean;
  readonly statements: Map<string, Statement<Value>>;
}

export function sqlSource<Value>(
  driver: SqlDriver<Value>,
  options: TimeoutOption,
): InspectableSource {
  const { dialect } = driver;
  const timeoutMs = timeoutOf(options);
  const known = new WeakMap<Lookup, Prepared<Value>>();

  const fits = ({ parameters }: Statement<Value>): boolean =>
    parameters.length <= dialect.maxParameters;

  function prepare(lookup: Lookup): Prepared<Value> {
    return known.getOrInsertComputed(lookup, () => {
      const template = parseTemplate(lookup, dialect.name);
      const hasKeys = template.some((part) => typeof part === "object" && "column" in part);
      return { template, hasKeys, statements: new Map() };
    });
  }

  function statementFor(
    { template, statements }: Prepared<Value>,
    form: Form,
    values: readonly Bound[],
  ): Statement<Value> {
    let shape: string = form;
    for (const value of values) {
      shape += Array.isArray(value)
        ? `[${(value as Scalar[]).map((one) => dialect.classOf(one)).join()}]`
        : dialect.classOf(value as Scalar);
    }
    if (statements.size > MAX_STATEMENTS_PER_LOOKUP) statements.clear();
    return statements.getOrInsertComputed(shape, () =>
      writeStatement(template, dialect, form, values),
    );
  }

  return {
    async lookup(lookup, values): Promise<Answer> {
      const [prepared, deadline] = [prepare(lookup), new Deadline(timeoutMs)];
      const run = (statement: Statement<Value>): Promise<readonly Row[]> =>
        driver.run(statement, bindAll(statement, values), deadline);
      const first = statementFor(prepared, prepared.hasKeys ? "probe" : "written", values);
      // The probe has the most parameters. Where a list is too long for it, the other two may still fit.
      if (fits(first)) {
        try {
          return { rows: await run(first) };
        } catch (error) {
          const probed = error instanceof SourceError && driver.isProbeError(error.cause);
          if (!prepared.hasKeys || !probed) throw failure(error);
        }
      }
      const both = (["written", "exact"] as const).map((form) =>
        statementFor(prepared, form, values),
      );
      if (!both.every(fits))
        throw permanent("the lookup's lists are over the database's limit of parameters");
      const [rows, exactRows] = await Promise.all(both.map(async (one) => run(one))).catch(rethrow);
      return { rows, exactRows } as Answer;
    },

    async inspect(lookup, samples) {
      let statement;
      try {
        statement = statementFor(prepare(lookup), "written", samples);
      } catch (error) {
        return { refusal: (error as Error).message };
      }
      return driver
        .inspect(statement, bindAll(statement, samples), new Deadline(timeoutMs))
        .catch(rethrow);
    },

    close: () => Promise.resolve(driver.close()),
  };
}
