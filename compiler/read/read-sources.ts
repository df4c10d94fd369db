import { ENV_REFERENCE, tlsMode } from "../../grammar/setting-text.js";
import type { DeclaredSource } from "../../runtime/declared-source.js";
import { parseNumber } from "../../runtime/values/number.js";
import { readsEnvironment, secretSettings, urlHoldsSecret } from "./credentials.js";
import { forbid, type Reader } from "./reader.js";
import { ADAPTERS } from "./sources-schema.js";
import type { SourceSpec } from "./spec.js";
import {
  choiceAt,
  pairsOf,
  pairsWithin,
  textAt,
  toData,
  valueAt,
  type Mapping,
  type Pair,
  type Text,
  type Tree,
} from "./tree.js";
import { reportBlank } from "./validate.js";

const NUMERIC_KEYS = [
  "port",
  "timeout",
  "connect_timeout",
  "query_timeout",
  "statement_timeout_ms",
  "max_connections",
];

const schemes: Partial<Record<DeclaredSource["adapter"], readonly string[]>> = {
  postgres: ["postgres://", "postgresql://"],
  mysql: ["mysql://", "mariadb://"],
  http: ["https://", "http://"],
  mcp: ["https://", "http://"],
};

export function readSource(
  reader: Reader,
  { key: name, value: map }: Pair,
): SourceSpec | undefined {
  const adapter = choiceAt(map, "adapter", ADAPTERS);
  if (map.kind !== "map" || adapter === undefined) return undefined;
  const { diagnostics } = reader;
  for (const leaf of leavesOf(map)) checkLeaf(reader, leaf);
  const mcpArguments = map.pairs.get("arguments");
  if (mcpArguments) refuseBlanks(reader, mcpArguments);
  checkAddress(reader, name, map, adapter);
  checkSecrets(reader, map);
  for (const key of NUMERIC_KEYS) {
    const given = textAt(map, key);
    if (given && !readsEnvironment(given.value) && !(Number(given.value) > 0))
      diagnostics.report("invalid_value", given, key, "a number above 0");
  }
  for (const key of ["sslmode", "ssl_mode"]) {
    const mode = textAt(map, key);
    if (mode && !readsEnvironment(mode.value) && !tlsMode(mode.value)) {
      diagnostics.report(
        "invalid_value",
        mode,
        key,
        "`disable`, `prefer`, `require`, `verify-ca` or `verify-full`",
      );
    }
  }
  return {
    name,
    settings: toData(map) as DeclaredSource,
    arguments: leavesOf(valueAt(map, "arguments")).filter((leaf) => leaf.kind === "text"),
  };
}

function leavesOf(tree: Tree | undefined): Tree[] {
  if (tree?.kind === "map") return pairsOf(tree).flatMap(({ value }) => leavesOf(value));
  if (tree?.kind === "list") return tree.items.flatMap(leavesOf);
  return tree ? [tree] : [];
}

/** The schema takes any data as `arguments`, so a blank would be sent as null. */
function refuseBlanks(reader: Reader, { key: holder, value: tree }: Pair): void {
  if (tree.kind === "list")
    for (const item of tree.items) refuseBlanks(reader, { key: holder, value: item });
  for (const { key, value } of pairsOf(tree)) {
    if (value.kind !== "blank") refuseBlanks(reader, { key, value });
    else if (value.start > key.end) reportBlank(reader.diagnostics, key, key.value);
    else {
      // There is no colon, as in `q: {value}`. That word may be a password, so it is not named.
      reader.diagnostics.report(
        "invalid_value",
        holder,
        holder.value,
        "text, or a map with a value for each key",
        "YAML reads `{ }` as a map. Put a placeholder, or text with commas, in quotes.",
      );
    }
  }
}

function checkLeaf({ diagnostics }: Reader, leaf: Tree): void {
  if (leaf.kind === "number" && typeof parseNumber(leaf.value) !== "number")
    diagnostics.report("yaml_retyped", leaf, leaf.value);
  if (leaf.kind !== "text") return;
  const malformed = /\$\{[^{}]*\}?/.exec(
    leaf.value.replace(ENV_REFERENCE, (found) => "_".repeat(found.length)),
  );
  if (malformed)
    diagnostics.report(
      "invalid_env_reference",
      leaf.locate({ start: malformed.index, end: malformed.index + malformed[0].length }),
    );
}

function checkAddress(
  reader: Reader,
  name: Text,
  map: Mapping,
  adapter: DeclaredSource["adapter"],
): void {
  const key = adapter === "mcp" ? "endpoint" : "url";
  const [url, starts] = [textAt(map, key), schemes[adapter]];
  if (
    url &&
    starts &&
    !url.value.startsWith("${") &&
    !starts.some((start) => url.value.startsWith(start))
  ) {
    reader.diagnostics.report(
      "invalid_value",
      map.pairs.get(key)?.key ?? url,
      key,
      `a URL that starts with ${starts[0]}`,
    );
  }
  if (adapter !== "postgres" && adapter !== "mysql") return;
  if (url)
    forbid(
      reader,
      map,
      ["host", "port", "user", "password", "dbname", "database"],
      "`url`",
      "Give the address one way.",
    );
  else if (!map.pairs.has("host") && !reader.flawed.has(map))
    reader.diagnostics.report("missing_key", name, "url");
}

/** Generated modules are committed, and they hold these settings. */
function checkSecrets({ diagnostics }: Reader, map: Mapping): void {
  const named = secretSettings(
    [map, valueAt(map, "headers")].flatMap(pairsOf),
    pairsWithin(valueAt(map, "arguments")),
  );
  for (const { key, value } of named) diagnostics.report("literal_secret", value, key.value);
  for (const url of [textAt(map, "url"), textAt(map, "endpoint")])
    if (url && urlHoldsSecret(url.value)) diagnostics.report("literal_secret", url);
}
