import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import { connect } from "actionrail/sources";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { folderWith } from "../support/scratch.js";
import { certificate, openssl } from "../support/servers/certificate.js";
import {
  PASSWORD,
  programs,
  startMariadb,
  startMysql,
  startPostgres,
} from "../support/servers/databases.js";
import { closing, rowsOf, UNAVAILABLE, verdicts } from "../support/source-guard.js";

const opened = (db) => closing(connect({ sources: { db } }, { env: { PASSWORD } }).db);

const databases = {
  PostgreSQL: {
    adapter: "postgres",
    installed: programs.postgres,
    start: startPostgres,
    keys: (mode, ca) => ({ dbname: "postgres", sslmode: mode, sslrootcert: ca }),
    encrypted: "SELECT 1 FROM pg_stat_ssl WHERE pid = pg_backend_pid() AND ssl",
    modes: ["disable", "prefer", "require", "verify-ca", "verify-full"],
  },
  MariaDB: mysqlLike(programs.mariadbd, startMariadb, "information_schema"),
  MySQL: mysqlLike(programs.mysqld, startMysql, "performance_schema"),
};

function mysqlLike(installed, start, schema) {
  return {
    adapter: "mysql",
    installed,
    start,
    keys: (mode, ca) => ({ database: "shop", ssl_mode: mode, ssl_ca: ca }),
    encrypted: `SELECT 1 FROM ${schema}.session_status WHERE variable_name = 'SSL_CIPHER' AND variable_value <> ''`,
    modes: ["DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"],
  };
}

for (const [name, { adapter, installed, start, keys, encrypted, modes }] of Object.entries(
  databases,
)) {
  describe.skipIf(!installed || !openssl)(name, () => {
    let secure, plain;
    beforeAll(async () => void ([secure, plain] = [await start({ tls: true }), await start()]));
    afterAll(() => Promise.all([secure?.stop(), plain?.stop()]));

    /** How each mode connects, from the weakest to the strictest. */
    function tried({ port }, { host = "127.0.0.1", ca, only = modes } = {}) {
      const attempts = only.map((mode) => {
        const source = opened({
          adapter,
          host,
          port,
          user: "app",
          password: "${env:PASSWORD}",
          ...keys(mode, ca),
        });
        return rowsOf(source, encrypted).then(
          (rows) => (rows.length > 0 ? "tls" : "plain"),
          () => "refused",
        );
      });
      return Promise.all(attempts);
    }

    test("each mode asks what its name says", async () => {
      expect(await tried(plain)).toEqual(["plain", "plain", "refused", "refused", "refused"]);
      expect(await tried(secure)).toEqual(["plain", "tls", "tls", "refused", "refused"]);
      expect(await tried(secure, { ca: secure.ca })).toEqual(["plain", "tls", "tls", "tls", "tls"]);
      expect(await tried(secure, { ca: secure.ca, host: "localhost" })).toEqual([
        "plain",
        "tls",
        "tls",
        "tls",
        "refused",
      ]);
    });

    test("a CA file is always used, and alone asks for the most", async () => {
      const { cert: stranger } = certificate(folderWith(), "stranger");
      expect(await tried(secure, { ca: stranger })).toEqual([
        "plain",
        "refused",
        "refused",
        "refused",
        "refused",
      ]);
      expect(await tried(secure, { ca: secure.ca, host: "localhost", only: [undefined] })).toEqual([
        "refused",
      ]);
      expect(await tried(secure, { only: [undefined] })).toEqual(["tls"]);
    });

    test("a socket's path serves as the host", async () => {
      const host = adapter === "mysql" ? `${plain.folder}/socket` : plain.folder;
      expect(await tried(plain, { host, only: [undefined] })).toEqual(["plain"]);
    });
  });
}

test.skipIf(!openssl)(
  "an HTTPS Source trusts only the system's certificates, or its own, and keeps to HTTP/1.1",
  async () => {
    const { cert, key } = certificate(folderWith());
    const server = createSecureServer(
      { cert: readFileSync(cert), key: readFileSync(key), allowHTTP1: true },
      ({ httpVersion }, response) => response.end(httpVersion === "1.1" ? "[]" : "[{}]"),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const source = { adapter: "http", url: `https://127.0.0.1:${server.address().port}` };
    const check = { path: "/{value}", expect: "absent" };
    expect(await verdicts(opened(source), check, ["a"])).toEqual([UNAVAILABLE]);
    expect(await verdicts(opened({ ...source, ssl_ca: cert }), check, ["a"])).toEqual(["allow"]);
  },
);
