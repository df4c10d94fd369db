import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A file of the repository. */
export function read(path) {
  return readFileSync(join(root, path), "utf8");
}

/** A folder with these files, removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "actionrail-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function sqliteFile(sql) {
  const path = join(folderWith(), "data.db");
  using database = new DatabaseSync(path);
  database.exec(sql);
  return path;
}

/** An HTTP server on loopback. `answer` returns [status, body, headers], or answers by itself. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(request);
    const [status, body, headers] = (await answer(request, response)) ?? [];
    if (status === undefined) return;
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export const cliPath = join(root, "dist/cli/main.js");

export function startCli(args, { cwd, env, nodeFlags = [] } = {}) {
  const child = spawn(process.execPath, [...nodeFlags, cliPath, ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill());
  return child;
}

/** Runs the built command to its end. */
export async function cli(args, { input = "", ...options } = {}) {
  const child = startCli(args, options);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code, stdout, stderr };
}

export function jsonLines(lines) {
  return lines
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
