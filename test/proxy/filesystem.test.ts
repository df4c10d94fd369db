// The official client, through the proxy, to the official filesystem server.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { proxyClient, proxyFolder } from "../support/proxy.js";
import { cli, folderWith, root } from "../support/scratch.js";

const server = join(root, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

const rules = {
  unruled: "block",
  tools: {
    write_file: {
      args: {
        path: { policy: { expr: "under(path, ctx.home)", on_fail: "block" } },
        content: { policy: "size(content) <= 10" },
      },
      write: { preview: "Write {path}" },
    },
    read_text_file: { kind: "read" },
  },
};

test.each(["stdio", "HTTP"])(
  "over %s, its tools are listed unchanged and guarded",
  async (over) => {
    const [files, { cwd }] = [realpathSync(folderWith({ "home/.keep": "" })), proxyFolder(rules)];
    const { client, call } = await proxyClient(
      cwd,
      ["--ctx", `home=${files}/home`, "--", process.execPath, server, files],
      { over },
    );
    const direct = new Client({ name: "test", version: "1" });
    await direct.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [server, files],
        stderr: "ignore",
      }),
    );
    expect([await client.listTools(), client.getServerVersion()]).toEqual([
      await direct.listTools(),
      direct.getServerVersion(),
    ]);
    await direct.close();

    const write = (path, content, more) =>
      call("write_file", { path: `${files}/${path}`, content }, {}, more);
    expect(await write("home/a", "short")).toMatch(/^Successfully/);
    expect(await call("read_text_file", { path: `${files}/home/a` })).toBe("short");
    expect(
      await write("home/../MARKER", "x", { _meta: { ctx: { home: "/" }, home: "/" } }),
    ).toMatch(/^!Blocked, and not carried out: Write \[redacted\]\n/);
    expect(
      await call("move_file", { source: `${files}/home/a`, destination: `${files}/b` }),
    ).toMatch(/^!Blocked/);
    expect(readdirSync(files)).toEqual(["home"]);

    const review = async (verb) => {
      const [{ id }] = JSON.parse(
        (await cli(["approvals", "list", "--format", "json"], { cwd })).stdout,
      );
      expect((await cli(["approvals", verb, id, "--by", "rita"], { cwd })).code).toBe(0);
    };
    expect(await write("home/b", "far too long")).toMatch(/^!Held for human review/);
    await review("approve");
    expect([await write("home/b", "far too long"), await write("home/b", "far too long")]).toEqual([
      expect.stringMatching(/^Successfully/),
      expect.stringMatching(/^!Held/),
    ]);
    expect(readFileSync(join(files, "home/b"), "utf8")).toBe("far too long");
    await review("reject");
    expect(await write("home/b", "far too long")).toContain("A reviewer has rejected");
  },
);

test.each([
  [{ write: { policy: false } }, "the tool `write`, which the agent does not have"],
  [
    { write_file: { args: { file: { policy: 'file != ""' } } } },
    "the argument `file`, which the tool does not have",
  ],
])("it does not start with the rules %j", async (tools, message) => {
  const { cwd } = proxyFolder({ tools });
  const { code, stdout, stderr } = await cli(
    ["proxy", "rules.yaml", "--", process.execPath, server, cwd],
    { cwd },
  );
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringContaining(message)]);
});
