// Several statements in one write and one round trip, on `pg`'s interface for custom queries.
import type { Connection, FieldDef, Submittable } from "pg";
import { MAX_ROWS, tooManyBytes } from "../../source.js";
import { meter } from "../sql/rows.js";

export interface Run {
  readonly sql: string;
  readonly types?: readonly number[];
  /** Set for a statement that a connection may keep prepared. */
  readonly key?: string;
}

export interface Step {
  /** A statement whose parameter and column types are wanted. */
  readonly describe?: string;
  readonly run?: Run;
  readonly values?: readonly string[];
  /** The name under which the connection keeps `run`, and whether it has it yet. */
  readonly kept?: { readonly name: string; parsed: boolean };
  /** Set where the statement limits its own rows. */
  readonly unlimited?: boolean;
}

export interface StepResult {
  paramTypes: readonly number[];
  fields: readonly FieldDef[] | undefined;
  readonly lists: (string | null)[][];
}

export interface Outcome {
  readonly results: readonly StepResult[];
  /** How many steps finished. After an error, the server skips the rest. */
  readonly finished: number;
  readonly error?: Error;
}

export class Transaction implements Submittable {
  readonly #results: StepResult[];
  #finished = 0;
  #stopListening = (): void => {};

  constructor(
    private readonly steps: readonly Step[],
    private readonly settle: (outcome: Outcome) => void,
  ) {
    this.#results = steps.map(() => ({ paramTypes: [], fields: undefined, lists: [] }));
  }

  get #current(): StepResult {
    return this.#results[this.#finished] as StepResult;
  }

  submit(connection: Connection): void {
    const onTypes = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void =>
      void (this.#current.paramTypes = dataTypeIDs);
    connection.on("parameterDescription", onTypes);
    const stopMeter = meter(connection.stream, () => this.handleError(tooManyBytes()));
    this.#stopListening = () => {
      connection.off("parameterDescription", onTypes);
      stopMeter();
    };
    connection.stream.cork();
    for (const step of this.steps) send(connection, step);
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    this.#current.fields = fields;
    if (this.steps[this.#finished]?.run === undefined) this.#finished++;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.#current.lists.push(fields);
  }

  handleCommandComplete(): void {
    this.#finished++;
  }

  handlePortalSuspended(): void {
    this.#finished++;
  }

  handleReadyForQuery(): void {
    this.#stopListening();
    this.settle({ results: this.#results, finished: this.#finished });
  }

  handleError(error: Error): void {
    this.#stopListening();
    this.settle({ results: this.#results, finished: this.#finished, error });
  }
}

/** @types/pg wants a `more` flag that `pg` ignores, and text where the protocol has numbers. */
interface Wire {
  parse(message: { name?: string; text: string; types?: readonly number[] | undefined }): void;
  describe(message: { type: "S" }): void;
  close(message: { type: "S"; name: string }): void;
  bind(message: { statement: string; values: readonly string[] }): void;
  execute(message: { rows: number }): void;
}

function send(connection: Connection, { describe, run, values = [], kept, unlimited }: Step): void {
  const wire = connection as unknown as Wire;
  if (describe !== undefined) {
    wire.parse({ text: describe });
    wire.describe({ type: "S" });
  }
  if (run === undefined) return;
  const name = kept?.name ?? "";
  if (!kept?.parsed) {
    // A failed transaction may have left the name behind.
    if (kept) wire.close({ type: "S", name });
    wire.parse({ name, text: run.sql, types: run.types });
  }
  wire.bind({ statement: name, values });
  wire.execute({ rows: unlimited ? 0 : MAX_ROWS + 1 });
}
