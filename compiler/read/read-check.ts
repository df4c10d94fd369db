import { secretParameter } from "./credentials.js";
import { readMatch } from "./read-match.js";
import { forbid, readExpression, type Reader } from "./reader.js";
import type { CheckSpec, LookupSpec } from "./spec.js";
import {
  choiceAt,
  flagAt,
  itemsOf,
  numberAt,
  pairsOf,
  textAt,
  valueAt,
  type Mapping,
  type Tree,
} from "./tree.js";

export function readCheck(reader: Reader, written: Tree): CheckSpec | undefined {
  if (written.kind !== "map") return undefined;
  const check = written.pairs.has("use") ? withNamedCheck(reader, written) : written;
  if (check === undefined) return undefined;
  if (!check.pairs.has("source") && !written.pairs.has("use") && !reader.flawed.has(written)) {
    reader.diagnostics.report("missing_key", written, "source");
  }
  const match = itemsOf(valueAt(check, "match")).flatMap((item) => readMatch(reader, item) ?? []);
  const expect = choiceAt(check, "expect", ["row", "absent"]);
  if (expect === "absent") {
    forbid(reader, check, ["match"], "`expect: absent`", "With no row there is nothing to match.");
  }
  const lookup = readLookup(reader, check);
  const name = textAt(written, "use")?.value;
  const named = name === undefined ? undefined : valueAt(reader.namedChecks, name);
  return (
    lookup && {
      kind: "check",
      name,
      size: named ? named.end - named.start : 0,
      lookup,
      when: readExpression(valueAt(check, "when")),
      expect,
      match,
      onFail: choiceAt(check, "on_fail", ["hold"]) ?? "block",
      message: textAt(check, "message")?.value,
    }
  );
}

/** Local keys replace the named check's, except `match`: its items are added, so none is lost. */
function withNamedCheck(reader: Reader, local: Mapping): Mapping | undefined {
  const name = textAt(local, "use");
  if (name === undefined) return undefined;
  const named = valueAt(reader.namedChecks, name.value);
  if (named === undefined) {
    const known = pairsOf(reader.namedChecks).map(({ key }) => key.value);
    reader.diagnostics.report("unknown_check", name, name.value, known);
  }
  if (named?.kind !== "map") return undefined;
  forbid(reader, local, ["source", "query", "path"], "`use`", "The named check supplies it.");
  const pairs = new Map([...named.pairs, ...local.pairs]);
  const match = local.pairs.get("match");
  if (match) {
    const items = [...itemsOf(valueAt(named, "match")), ...itemsOf(match.value)];
    pairs.set("match", { key: match.key, value: { ...match.key, kind: "list", items } });
  }
  return { ...local, pairs };
}

export function readLookup(reader: Reader, map: Mapping): LookupSpec | undefined {
  const [source, query, path] = ["source", "query", "path"].map((key) => textAt(map, key));
  const secret = path && secretParameter(path.value);
  if (path && secret)
    reader.diagnostics.report(
      "literal_secret",
      path,
      secret,
      "Move it to the Source's `url` or `headers`, as `${env:NAME}`.",
    );
  if (query)
    forbid(reader, map, ["path", "select", "not_found"], "`query`", "It is for HTTP Sources.");
  return (
    source && {
      kind: "lookup",
      source,
      query,
      path: query ? undefined : path,
      select: textAt(map, "select"),
      notFound: choiceAt(map, "not_found", ["empty", "error"]),
      exact: flagAt(map, "exact"),
      retries: numberAt(map, "retries"),
    }
  );
}
