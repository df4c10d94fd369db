import { once } from "node:events";
import type { Socket } from "node:net";
import mysql, { type FieldPacket, type QueryError } from "mysql2";
import {
  MAX_ANSWER_BYTES,
  MAX_ROWS,
  SourceError,
  tooManyBytes,
  tooManyRows,
} from "../../source.js";
import type { Connection } from "../pool.js";
import { meter } from "../sql/rows.js";
import { quietSocket, type Tls } from "../sql/tls.js";
import type { Settings } from "./settings.js";

export interface Result {
  readonly fields: readonly FieldPacket[];
  readonly lists: readonly unknown[][];
}

/** The server's shutdown and kill notices, and its "too many connections". */
const CONNECTION_ERRNOS = [1040, 1053, 1927, 4031];

const READ_ONLY = "SET SESSION TRANSACTION READ ONLY";

/** A name before `(` that may be a stored function's, which could turn READ_ONLY off. */
const UNKNOWN_CALL =
  /(?<![\w$])(?!(?:in|and|or|not|on|as|from|join|where|select|exists|if|exp|cast|convert|charset|connection_id|decimal|count|sum|min|max|coalesce|lower|upper|now)\s*\()[\w$`]+\s*\(|\.\s*\w+\s*\(|\P{ASCII}\s*\(/iu;

/** Numbers, times and JSON come as text, so that the driver rounds and shifts nothing. */
const EXACT_VALUES = {
  supportBigNumbers: true,
  bigNumberStrings: true,
  dateStrings: true,
  jsonStrings: true,
  rowsAsArray: true,
  charset: "utf8mb4_general_ci",
  maxPreparedStatements: 100,
  flags: ["-LOCAL_FILES"],
};

export class MysqlConnection implements Connection {
  alive = true;
  #client: (mysql.Connection & { stream: Socket }) | undefined;
  #socket: Socket | undefined;
  /** The driver leaves a query unsettled when its connection is lost. */
  #failPending: (error: Error) => void = () => {};

  constructor(
    private readonly settings: Settings,
    private readonly timeoutMs: number,
  ) {}

  async open(): Promise<void> {
    const { tls } = this.settings;
    try {
      await this.#connect(tls).catch((error: QueryError) => {
        if (!tls?.optional || !this.alive || error.code !== "HANDSHAKE_NO_SSL_SUPPORT") throw error;
        return this.#connect(undefined);
      });
      const session = (this.#client as mysql.Connection).promise();
      await session.query(READ_ONLY);
      // Autocommit gives each lookup a fresh snapshot. The two limits would cut an answer short.
      // With another collation than its database's, a value that is cast to text compares with no column.
      await session.query(
        `SET SESSION autocommit = 1, time_zone = '+00:00',
          collation_connection = IF(@@character_set_database = 'utf8mb4', @@collation_database, @@collation_connection),
          sql_select_limit = 18446744073709551615, group_concat_max_len = ${2 * MAX_ANSWER_BYTES}`,
      );
      // MariaDB names the time limit differently, and would cut a deep recursion short with only a warning.
      const [version] = await session.query("SELECT VERSION()");
      await session.query(
        JSON.stringify(version).includes("MariaDB")
          ? `SET SESSION max_statement_time = ${this.timeoutMs / 1000}, max_recursive_iterations = 4294967295`
          : `SET SESSION max_execution_time = ${Math.ceil(this.timeoutMs)}, cte_max_recursion_depth = 4294967295`,
      );
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  async #connect(tls: Tls | undefined): Promise<void> {
    const { host, port, socketPath, login, connectTimeoutMs } = this.settings;
    this.#socket?.destroy();
    const socket = (this.#socket = quietSocket(host).setNoDelay());
    if (socketPath === undefined) socket.connect(port, host);
    else socket.connect(socketPath);
    const ssl = tls && { ...tls.options, verifyIdentity: tls.verifyHost };
    const client = mysql.createConnection({
      ...EXACT_VALUES,
      ...login,
      host,
      port,
      stream: socket,
      connectTimeout: connectTimeoutMs,
      // MySQL's login needs the server's key where there is no TLS. No mode that verifies gets there.
      allowPublicKeyRetrieval: true,
      ...(ssl && { ssl }),
    });
    // Without a listener, an error on the connection would end the process.
    client.on("error", (error: Error) => this.#client === client && this.destroy(error));
    await once(client, "connect");
    this.#client = client as mysql.Connection & { stream: Socket };
  }

  /** Always a prepared statement: the driver's `query` pastes values into the text. */
  execute(sql: string, values: readonly string[]): Promise<Result> {
    const client = this.#client as mysql.Connection & { stream: Socket };
    const stopMeter = meter(client.stream, () => this.destroy(tooManyBytes()));
    return new Promise<Result>((resolve, reject) => {
      this.#failPending = reject;
      const lists: unknown[][] = [];
      let fields: readonly FieldPacket[] = [];
      client
        .execute(sql, [...values])
        .on(
          "fields",
          (described) => (fields = (described as unknown as FieldPacket[] | undefined) ?? []),
        )
        .on(
          "result",
          (list) =>
            lists.push(list as unknown as unknown[]) > MAX_ROWS && this.destroy(tooManyRows()),
        )
        .on("error", (cause) => {
          if (cause.fatal || !cause.sqlState || CONNECTION_ERRNOS.includes(cause.errno ?? 0))
            return this.destroy(cause);
          reject(
            new SourceError(`the database answered ${cause.code ?? cause.errno}`, {
              cause,
              permanent: /^(?:22|42)/.test(cause.sqlState),
            }),
          );
        })
        .on("end", () => resolve({ fields, lists }));
    }).finally(() => {
      stopMeter();
      if (this.alive && UNKNOWN_CALL.test(sql))
        client.query(READ_ONLY, (error) => error && this.destroy());
    });
  }

  describe(sql: string): Promise<readonly FieldPacket[]> {
    return new Promise((resolve, reject) => {
      this.#failPending = reject;
      this.#client?.prepare(sql, (error, statement) =>
        error
          ? reject(error)
          : resolve((statement as unknown as { columns: FieldPacket[] }).columns),
      );
    });
  }

  destroy(cause: Error = new Error("The connection was closed.")): void {
    this.#failPending(cause);
    // A goodbye keeps "aborted connection" out of the server's log.
    if (this.alive) this.#client?.end(() => {});
    this.alive = false;
    this.#socket?.destroy();
  }
}
