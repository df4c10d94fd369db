import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const START_TIMEOUT_MS = 60_000;

const debianPostgres = existsSync("/usr/lib/postgresql")
  ? readdirSync("/usr/lib/postgresql").map((version) => `/usr/lib/postgresql/${version}/bin`)
  : [];

/** Where a program is. CI must have them all: there, a missing one is an error and not a skip. */
export function findProgram(name) {
  const folders = [...debianPostgres, ...process.env.PATH.split(delimiter), "/usr/sbin"];
  // MariaDB installs a link named mysqld.
  const path = folders
    .map((folder) => join(folder, name))
    .find(
      (one) => existsSync(one) && (name !== "mysqld" || !realpathSync(one).endsWith("mariadbd")),
    );
  if (!path && process.env.CI) throw new Error(`${name} is not installed.`);
  return path;
}

/** Database servers refuse to run as root. */
const account = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};

export function handOver(path) {
  if (account.uid) chownSync(path, account.uid, account.gid);
}

export function serverFolder() {
  const folder = mkdtempSync(join(tmpdir(), "actionrail-server-"));
  handOver(folder);
  return folder;
}

export function runAsServer(program, args, cwd) {
  execFileSync(program, args, { ...account, cwd, stdio: "pipe" });
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A server that can be killed and started again. `ping` rejects until it is ready. */
export async function runServer({ program, args, folder, ping, killSignal = "SIGKILL" }) {
  let child;
  const kill = async () => {
    if (child.exitCode === null && child.signalCode === null)
      await Promise.all([once(child, "exit"), child.kill(killSignal)]);
  };
  const start = async () => {
    let log = "";
    child = spawn(program, args, { ...account, cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-2000)));
    for (const until = Date.now() + START_TIMEOUT_MS; ; await sleep(50)) {
      try {
        return void (await ping());
      } catch (cause) {
        if (child.exitCode === null && Date.now() < until) continue;
        await kill();
        throw new Error(`${program} did not start:\n${log}`, { cause });
      }
    }
  };
  process.on("exit", () => child?.kill(killSignal));
  await start();
  return {
    kill,
    start,
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
