import Sqlite from "better-sqlite3";
import { permanent } from "../../source.js";

const REBUILD = "npm rebuild better-sqlite3";
// Unlike `npm approve-scripts`, this is a command that every npm has.
const APPROVE = "npm pkg set allowScripts.better-sqlite3=true --json";

/** The driver loads its native part only here, so this is where a skipped install script shows. */
export function openFile(path: string, options?: Sqlite.Options): Sqlite.Database {
  try {
    return new Sqlite(path, options);
  } catch (cause) {
    // `tries` lists the places where it looked for that part.
    const { tries, code } = cause as { tries?: unknown; code?: unknown };
    if (tries)
      throw permanent(`SQLite's driver is not built. Run \`${APPROVE} && ${REBUILD}\``, cause);
    if (code === "ERR_DLOPEN_FAILED")
      throw permanent(
        `SQLite's driver was built for another Node or system. Run \`${REBUILD}\``,
        cause,
      );
    throw cause;
  }
}
