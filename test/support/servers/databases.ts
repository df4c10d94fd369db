// Throwaway servers on loopback. Each has `url`, `sql(text)` for setting it up, and kill, start and stop.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import mysql from "mysql2/promise";
import pg from "pg";
import { certificate } from "./certificate.js";
import { findProgram, freePort, runAsServer, runServer, serverFolder } from "./process.js";

export const programs = Object.fromEntries(
  ["postgres", "initdb", "pgbouncer", "mariadbd", "mariadb-install-db", "mysqld"].map((name) => [
    name,
    findProgram(name),
  ]),
);

export const PASSWORD = "MARKER p@ss/w#rd";

const login = `app:${encodeURIComponent(PASSWORD)}`;

function postgresSql(url) {
  return async (text) => {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    try {
      return [await client.query(text)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  };
}

export async function startPostgres({ tls = false } = {}) {
  const [folder, port] = [serverFolder(), await freePort()];
  writeFileSync(join(folder, "password"), PASSWORD);
  runAsServer(
    programs.initdb,
    [
      "-D",
      "data",
      "-U",
      "app",
      "--pwfile=password",
      "-A",
      "password",
      "-E",
      "UTF8",
      "--no-locale",
      "--no-sync",
    ],
    folder,
  );
  const { cert, key } = tls ? certificate(folder) : {};
  const settings = [
    "fsync=off",
    "listen_addresses=127.0.0.1",
    ...(tls ? ["ssl=on", `ssl_cert_file=${cert}`, `ssl_key_file=${key}`] : []),
  ];
  const url = `postgres://${login}@127.0.0.1:${port}/postgres`;
  const sql = postgresSql(url);
  const args = [
    "-D",
    "data",
    "-p",
    String(port),
    "-k",
    folder,
    ...settings.flatMap((setting) => ["-c", setting]),
  ];
  // SIGQUIT ends every backend at once, as a crash does. SIGKILL would leave them running.
  const server = await runServer({
    program: programs.postgres,
    args,
    folder,
    ping: () => sql("SELECT 1"),
    killSignal: "SIGQUIT",
  });
  return { ...server, url, port, folder, sql, ca: cert };
}

/** In transaction mode, with fewer server connections than a Source opens. */
export async function startPgBouncer() {
  const postgres = await startPostgres();
  const [folder, port] = [serverFolder(), await freePort()];
  writeFileSync(join(folder, "users"), `"app" "${PASSWORD}"\n`);
  writeFileSync(
    join(folder, "pgbouncer.ini"),
    `[databases]\npostgres = host=127.0.0.1 port=${postgres.port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}
unix_socket_dir =\nauth_type = plain\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 6\n`,
  );
  const url = `postgres://${login}@127.0.0.1:${port}/postgres`;
  const sql = postgresSql(url);
  const bouncer = await runServer({
    program: programs.pgbouncer,
    args: ["pgbouncer.ini"],
    folder,
    ping: () => sql("SELECT 1"),
  });
  return { ...bouncer, url, port, sql, stop: () => bouncer.stop().then(postgres.stop) };
}

export function startMariadb(options) {
  return startMysqlProtocol(options, {
    program: programs.mariadbd,
    flags: ["--innodb-log-file-size=8M"],
    install: [programs["mariadb-install-db"], "--skip-test-db"],
    withoutTls: "--skip-ssl",
  });
}

export function startMysql(options) {
  return startMysqlProtocol(options, {
    program: programs.mysqld,
    flags: ["--innodb-redo-log-capacity=8M", "--mysqlx=OFF", "--skip-log-bin"],
    install: [programs.mysqld, "--initialize-insecure"],
    withoutTls: "--tls-version=",
  });
}

async function startMysqlProtocol({ tls = false } = {}, { program, flags, install, withoutTls }) {
  const [folder, port] = [serverFolder(), await freePort()];
  const common = [
    "--no-defaults",
    `--datadir=${folder}/data`,
    "--innodb-buffer-pool-size=32M",
    ...flags,
  ];
  runAsServer(install[0], [...common, install[1]], folder);
  // With each server's own default collation, as a user would have it.
  const setUp = `CREATE DATABASE IF NOT EXISTS shop CHARACTER SET utf8mb4;
CREATE USER IF NOT EXISTS app@'%' IDENTIFIED BY '${PASSWORD}';
GRANT ALL ON *.* TO app@'%' WITH GRANT OPTION;
`;
  writeFileSync(join(folder, "init.sql"), setUp);
  const { cert, key } = tls ? certificate(folder) : {};
  const url = `mysql://${login}@127.0.0.1:${port}/shop`;
  const sql = async (text) => {
    const connection = await mysql.createConnection({
      uri: url,
      multipleStatements: true,
      allowPublicKeyRetrieval: true,
    });
    try {
      return (await connection.query(text))[0];
    } finally {
      await connection.end();
    }
  };
  const args = [
    ...common,
    `--port=${port}`,
    "--bind-address=127.0.0.1",
    `--socket=${folder}/socket`,
    `--init-file=${folder}/init.sql`,
    "--skip-name-resolve",
    "--max-allowed-packet=64M",
    ...(tls ? [`--ssl-cert=${cert}`, `--ssl-key=${key}`] : [withoutTls]),
  ];
  const server = await runServer({
    program,
    args,
    folder,
    ping: () => sql("SELECT 1"),
  });
  return { ...server, url, port, folder, sql, ca: cert };
}
