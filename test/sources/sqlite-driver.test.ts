import { join } from "node:path";
import { expect, test } from "vitest";
import { openFile } from "../../runtime/sources/sqlite/open-file.js";
import { folderWith } from "../support/scratch.js";

// A driver that was never built is met for real in .ci/install.
test("a native part that this Node cannot load says how to rebuild it", () => {
  const nativeBinding = join(folderWith({ "other.node": "not for this system" }), "other.node");
  expect(() => openFile(":memory:", { nativeBinding })).toThrow(
    expect.objectContaining({
      message: expect.stringContaining("Run `npm rebuild better-sqlite3`"),
      permanent: true,
    }),
  );
});

test("other errors of the driver keep their code", () => {
  expect(() => openFile(join(folderWith(), "absent.db"), { fileMustExist: true })).toThrow(
    expect.objectContaining({ code: "SQLITE_CANTOPEN" }),
  );
});
