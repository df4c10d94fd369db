import { setTimeout as sleep } from "node:timers/promises";
import { Kysely, PostgresDialect, sql, type PostgresPoolClient } from "kysely";
import type pg from "pg";
import type { Deadline } from "../deadline.js";
import { Pool, type PoolOption } from "../sources/pool.js";
import { PostgresConnection } from "../sources/postgres/connection.js";
import type { Settings } from "../sources/postgres/settings.js";
import type { Engine } from "./engine.js";
import type { Db } from "./schema.js";

const BOOLEAN_OID = 16;
const INTEGER_OIDS = [20, 21, 23];
const WRITER_PAUSES_MS = [2, 10, 50];

/** Our own, so that an application's global type parsers do not reach the store. */
const types = {
  getTypeParser: (oid: number) => (text: string) =>
    INTEGER_OIDS.includes(oid) ? Number(text) : oid === BOOLEAN_OID ? text === "t" : text,
};

const now = sql<number>`(extract(epoch FROM clock_timestamp()) * 1000)::bigint`;

class StoreConnection extends PostgresConnection {
  /** The opening of a transaction, while it is on its way. No query succeeds unless it does. */
  #opening: Promise<unknown> | undefined;

  readonly db: Db = new Kysely({
    dialect: new PostgresDialect({
      pool: {
        connect: () => {
          const query = (text: string, values: unknown[]): unknown => {
            const answer = this.client.query({ text, values, types });
            return this.#opening ? Promise.all([this.#opening, answer]).then(() => answer) : answer;
          };
          return Promise.resolve({ query, release() {} } as PostgresPoolClient);
        },
        end: () => Promise.resolve(),
        options: {},
      },
    }),
  });

  constructor(settings: Settings) {
    super({ ...settings, client: { ...settings.client, pipeline: true } });
  }

  /** Sends the opening and the first query of `work` in one packet. */
  async eagerly<T>(opening: string, work: (db: Db) => Promise<T>): Promise<T> {
    const { stream } = this.client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    const opened = (this.#opening = this.client.query(opening));
    const [, result] = await Promise.all([
      opened.finally(() => (this.#opening = undefined)),
      work(this.db),
    ]);
    return result;
  }
}

export function postgresEngine(settings: Settings, leaseMs: number, options: PoolOption): Engine {
  const pool = new Pool(() => new StoreConnection(settings), options);
  let presence: StoreConnection | undefined;
  let behindPooler = false;

  /** The server holds a session's advisory lock for as long as its connection lasts. */
  async function holdPresence(connection: StoreConnection, processId: string): Promise<void> {
    await connection.open();
    const { rows } = await sql<{ pid: number }>`SELECT pg_backend_pid() AS pid`.execute(
      connection.db,
    );
    // A pooler would keep the lock after we are gone. Behind one, the lease alone decides.
    behindPooler = rows[0]?.pid !== connection.client.processID;
    if (behindPooler) return connection.destroy();
    await connection.client.query(
      "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3",
    );
    await sql`SELECT pg_advisory_lock_shared(hashtextextended(${processId}, 0))`.execute(
      connection.db,
    );
  }

  return {
    now,
    serialKey: ["bigserial", (column) => column.primaryKey()],
    read: (deadline, work) => pool.use(deadline, ({ db }) => work(db)),
    transact(deadline, turns, work, { durable = true, eager = false } = {}) {
      let tries = 0;
      return pool.use(deadline, async (connection) => {
        const { client, db } = connection;
        try {
          // A second try may undo a first whose answer was lost, and a crash must not bring that back.
          const begin = opening(client, deadline, turns, durable || ++tries > 1);
          const result = await (eager
            ? connection.eagerly(begin, work)
            : client.query(begin).then(() => work(db)));
          await client.query("COMMIT");
          return result;
        } catch (error) {
          await client.query("ROLLBACK").catch(() => connection.destroy());
          throw error;
        }
      });
    },
    async announce(processId, deadline) {
      if (behindPooler || presence?.alive) return;
      const connection = (presence = new StoreConnection(settings));
      await deadline
        .race(holdPresence(connection, processId), () => {})
        .catch((error: unknown) => {
          connection.destroy();
          throw error;
        });
    },
    barBurial: (db, processId) =>
      sql`SELECT pg_advisory_xact_lock_shared(hashtextextended(${processId}, 0))`.execute(db),
    async deadAmong(db, processIds) {
      // After a restart of the server, every process gets a whole lease to come back.
      const started = sql<number>`(extract(epoch FROM pg_postmaster_start_time()) * 1000)::bigint`;
      const { rows } = await sql<{ id: string }>`
        SELECT id FROM unnest(${processIds}::text[]) AS asked (id) LEFT JOIN actionrail_processes USING (id)
        WHERE CASE WHEN greatest(seen_at, ${started}) + coalesce(lease_ms, ${leaseMs}) < ${now}
          THEN pg_try_advisory_xact_lock(hashtextextended(id, 0)) END`.execute(db);
      return rows.map(({ id }) => id);
    },
    outlastWriters: (deadline) =>
      pool.use(deadline, async ({ db }) => {
        let awaited = await activityWriters(db);
        for (const pause of WRITER_PAUSES_MS) {
          if (awaited.length === 0) break;
          await sleep(pause);
          const writing = await activityWriters(db);
          awaited = awaited.filter((writer) => writing.includes(writer));
        }
        return awaited.length === 0;
      }),
    close() {
      pool.close();
      presence?.destroy();
    },
  };
}

/** A transaction takes this lock before it draws a `seq`, and keeps it until its rows can be seen. */
async function activityWriters(db: Db): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`
    SELECT virtualtransaction AS id FROM pg_locks
    WHERE relation = 'actionrail_activity'::regclass AND mode = 'RowExclusiveLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`.execute(db);
  return rows.map(({ id }) => id);
}

/** One round trip. The limits end a transaction whose process has frozen, so that it holds up no other. */
function opening(
  client: pg.Client,
  { remainingMs }: Deadline,
  turns: readonly string[],
  durable: boolean,
): string {
  const limit = Math.max(1, remainingMs);
  const waits = turns
    .toSorted()
    .map(
      (turn) => `SELECT pg_advisory_xact_lock(hashtextextended(${client.escapeLiteral(turn)}, 0));`,
    );
  return `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = ${limit};
    SET LOCAL idle_in_transaction_session_timeout = ${limit};
    ${durable ? "" : "SET LOCAL synchronous_commit = off;"} ${waits.join(" ")}`;
}
