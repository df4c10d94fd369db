import type { Range } from "../../grammar/ast.js";
import type { Lookup } from "../../runtime/source.js";
import type { LookupSpec } from "../read/spec.js";
import { expect, mismatch } from "./coerce.js";
import type { Expr, Owner, Request, Role, RuleIr } from "./ir.js";
import { checked, read, withCheckedElements } from "./nodes.js";
import { resolvePlaceholder } from "./paths.js";
import { Scope, whole } from "./scope.js";
import { argumentSlots, dialectOf } from "./sources.js";
import { checkQuery } from "./sql.js";
import type { ToolScope } from "./tool-scope.js";
import { elementOf, isScalar, listOf, plain, type Type } from "./types.js";
import { checkUrlPath } from "./url-path.js";

/** A placeholder, and how its value must be read. `either` takes a list or one value. */
export interface Slot extends Range {
  readonly name: string;
  /** The text that it stands in. */
  readonly scope: Scope;
  readonly reading: "scalars" | "either" | "quantity" | "segment" | "queryValue" | "scalar";
  /** `key` by default. */
  readonly role?: Role;
  /** Set where a list's unknown elements would go unnoticed. */
  readonly hidesMisses?: boolean;
}

export interface CheckedLookup {
  readonly request: Request;
  /** Places in the file where a list stands after `IN`. */
  readonly lists: readonly Range[];
}

/** Where a name stands twice, the stricter reading serves both. */
const STRICTEST_FIRST = ["scalars", "either", "quantity", "segment", "queryValue", "scalar"];

export function rowsType(): Type {
  return listOf(plain("object"));
}

/** All that a rule may ask, itself or through a `let`. */
export function requestsOf({ body }: RuleIr): Request[] {
  const asking = body.kind === "check" ? [body, ...(body.when?.loads ?? [])] : [];
  return [...asking, ...body.condition.loads].map(({ request }) => request);
}

export function checkLookup(
  tool: ToolScope,
  names: Scope["names"],
  spec: LookupSpec,
  owner: Owner | undefined,
): CheckedLookup {
  const scope = new Scope(tool, spec.query ?? spec.path ?? spec.source, names);
  const slots = findSlots(scope, spec);
  const strictest = new Map<string, Slot>();
  for (const slot of slots) {
    const rank = (one: Slot): number => STRICTEST_FIRST.indexOf(one.reading);
    if (rank(slot) <= rank(strictest.get(slot.name) ?? slot)) strictest.set(slot.name, slot);
  }
  const values = new Map([...strictest].map(([name, slot]) => [name, bind(slot)]));
  const roles = new Map<string, Role>();
  for (const { name, role = "key" } of slots)
    if (role === "key" || (roles.get(name) ?? "bound") === "bound") roles.set(name, role);
  const lists = slots.filter(({ name }) => values.get(name)?.type.kind === "list");
  for (const slot of lists.filter(({ reading }) => reading !== "scalars" && reading !== "either")) {
    slot.scope.fail(
      "type_mismatch",
      slot,
      "a single value",
      "a list",
      "A list can stand only after `IN`.",
    );
  }
  return {
    request: {
      ...intern(tool, spec, slots, [...values.keys()], owner),
      spec,
      values: [...values.values()],
      roles: [...roles.values()],
    },
    lists: lists
      .filter(({ hidesMisses }) => hidesMisses)
      .map((slot) => slot.scope.text.locate(slot)),
  };
}

function findSlots(scope: Scope, spec: LookupSpec): Slot[] {
  if (spec.query) return checkQuery(scope, dialectOf(scope.tool.file, spec));
  if (spec.select && !/^(?:\.|[^.]+(?:\.[^.]+)*)$/.test(spec.select.value)) {
    scope.tool.diagnostics.report(
      "invalid_value",
      spec.select,
      "select",
      "a dotted path such as `data.items`, or `.`",
    );
  }
  if (spec.path) return checkUrlPath(scope);
  const declared = scope.tool.file.sources.get(spec.source.value);
  if (declared)
    return declared.arguments.flatMap((text) =>
      argumentSlots(new Scope(scope.tool, text, scope.names)),
    );
  return scope.names.has("value")
    ? [{ name: "value", reading: "scalar", scope, ...whole(spec.source) }]
    : [];
}

function bind(slot: Slot): Expr {
  const { name, reading, scope } = slot;
  const plural = reading === "scalars" || (reading === "either" && name.includes("[]"));
  const value = resolvePlaceholder(scope, name, plural, slot);
  if (value.op === "invalid") return value;
  if (plural || (reading === "either" && value.type.kind === "list")) {
    const list = expect(scope, value, "list", slot);
    elementOf(list.type).scalar = true;
    return read({ ...withCheckedElements(list), blame: list.blame }, "scalars");
  }
  if (value.type.kind === "list")
    return scope.fail(
      "type_mismatch",
      slot,
      "a single value",
      "a list",
      "Write `IN` before it, or check each element with a `[]` argument.",
    );
  if (value.type.kind === "object")
    return mismatch(scope, value, ["string", "number", "boolean"], slot);
  const typed = isScalar(value.type);
  const how = reading === "either" || (reading === "quantity" && typed) ? "scalar" : reading;
  const sent = exactOperand(value);
  return how === "scalar" && typed && value.type.kind !== "string"
    ? sent
    : read(typed ? sent : value, how);
}

/** A value that will be compared with Source data, where a rounded number could be another's id. */
export function exactOperand(value: Expr): Expr {
  const { type } = value;
  type.scalar = true;
  const mayBeRounded = value.raw && type.kind === "number" && !type.integer && !type.options;
  return mayBeRounded ? read(read(value, "known"), "type") : checked(value);
}

function intern(
  tool: ToolScope,
  spec: LookupSpec,
  slots: readonly Slot[],
  params: string[],
  owner: Owner | undefined,
): Pick<Request, "lookup" | "owner"> {
  const { source, query, path, select, notFound, exact, retries } = spec;
  const settings = { select: select?.value, notFound, exact, retries };
  const text = (query ?? path)?.value ?? "";
  // The same request under other placeholder names is still the same request.
  const shape = slots.map((slot, i) => [
    text.slice(slots[i - 1]?.end ?? 0, slot.start),
    params.indexOf(slot.name),
  ]);
  const key = JSON.stringify([
    source.value,
    !query,
    shape,
    text.slice(slots.at(-1)?.end ?? 0).trimEnd(),
    settings,
  ]);
  const given = {
    source: source.value,
    query: query?.value.trim(),
    path: path?.value,
    params,
    ...settings,
  };
  const lookup = Object.fromEntries(
    Object.entries(given).filter(([, value]) => value !== undefined),
  );
  return tool.lookups.getOrInsert(key, { lookup: lookup as unknown as Lookup, owner });
}
