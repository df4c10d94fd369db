// What all SQL Sources share: statements written once, one deadline, and the exact-key rule.
import { Deadline, timeoutOf, type TimeoutOption } from "../../deadline.js";
import { SourceError, type Answer, type Bound, type Lookup, type Row } from "../../source.js";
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

  function prepare(lookup: Lookup): Prepared<Value> {
    let prepared = known.get(lookup);
    if (prepared === undefined) {
      const template = parseTemplate(lookup, dialect.name);
      const hasKeys = template.some((part) => typeof part === "object" && "column" in part);
      known.set(lookup, (prepared = { template, hasKeys, statements: new Map() }));
    }
    return prepared;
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
    let statement = statements.get(shape);
    if (statement === undefined) {
      if (statements.size >= MAX_STATEMENTS_PER_LOOKUP) statements.clear();
      statements.set(shape, (statement = writeStatement(template, dialect, form, values)));
    }
    return statement;
  }

  return {
    async lookup(lookup, values): Promise<Answer> {
      const [prepared, deadline] = [prepare(lookup), new Deadline(timeoutMs)];
      const run = (form: Form): Promise<readonly Row[]> => {
        const statement = statementFor(prepared, form, values);
        return driver.run(statement, bindAll(statement, values), deadline);
      };
      try {
        return { rows: await run(prepared.hasKeys ? "probe" : "written") };
      } catch (error) {
        if (
          !prepared.hasKeys ||
          !(error instanceof SourceError) ||
          !driver.isProbeError(error.cause)
        )
          throw failure(error);
      }
      const [rows, exactRows] = await Promise.all([run("written"), run("exact")]).catch(rethrow);
      return { rows, exactRows };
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
