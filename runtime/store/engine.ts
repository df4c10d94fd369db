import type { ColumnDefinitionBuilder, ColumnDataType, RawBuilder } from "kysely";
import type { Deadline } from "../deadline.js";
import type { Db } from "./schema.js";

export interface TransactOptions {
  /** False if the commit need not wait for the disk. Any later durable commit takes it there. */
  readonly durable?: boolean;
  /**
   * Lets `work` start before it has its turns, to save a round trip. Its first query still waits for
   * them, but must do no harm if the transaction fails to open.
   */
  readonly eager?: boolean;
}

/** All that differs between SQLite and PostgreSQL. */
export interface Engine {
  /** The database's clock, which all machines agree on. */
  readonly now: RawBuilder<number>;
  readonly serialKey: [
    ColumnDataType,
    (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder,
  ];
  /** Runs `work` atomically, while no other transaction that names one of `turns` runs. */
  transact<T>(
    deadline: Deadline,
    turns: readonly string[],
    work: (db: Db) => Promise<T>,
    options?: TransactOptions,
  ): Promise<T>;
  read<T>(deadline: Deadline, work: (db: Db) => Promise<T>): Promise<T>;
  /** Shows others that this process lives, in a way that needs no running event loop. */
  announce(processId: string, deadline: Deadline): Promise<void>;
  /** Waits out a burial of this process that is under way, and bars others until the commit. */
  barBurial(db: Db, processId: string): Promise<unknown>;
  /** Those of the processes that have certainly ended. */
  deadAmong(db: Db, processIds: readonly string[]): Promise<string[]>;
  /** Waits a moment for the transactions that are writing Activity now. False if one still is. */
  outlastWriters(deadline: Deadline): Promise<boolean>;
  close(): void;
}
