// Statements that every call runs. Building one takes longer than SQLite takes to run it.
import {
  sql,
  type Compilable,
  type CompiledQuery,
  type QueryResult,
  type RawBuilder,
} from "kysely";
import type { Db } from "./schema.js";

class Slot {
  constructor(readonly name: string) {}
}

type Slots<Values> = { readonly [Name in keyof Values]: RawBuilder<Values[Name]> };

/** Builds the query once for each connection, with a slot in place of each of the named values. */
export function statement<Values extends object, Row = unknown>(
  build: (db: Db, slots: Slots<Values>) => Compilable<Row>,
): (db: Db, values: Values) => Promise<QueryResult<Row>> {
  const compiled = new WeakMap<Db, CompiledQuery<Row>>();
  return (db, values) => {
    let query = compiled.get(db);
    if (!query) {
      const slots = Object.keys(values).map((name) => [name, sql.val(new Slot(name))]);
      query = build(db, Object.fromEntries(slots) as Slots<Values>).compile();
      compiled.set(db, query);
    }
    const parameters = query.parameters.map((given) =>
      given instanceof Slot ? values[given.name as keyof Values] : given,
    );
    return db.executeQuery({ ...query, parameters });
  };
}
