// The ways in which APIs say that an answer is one page of several. Nothing follows them, so such an
// answer proves nothing.
import type { IncomingHttpHeaders } from "node:http";
import { permanent, type SourceError } from "../source.js";
import { isEmpty } from "../values/match.js";
import { isObject, type Fields } from "../values/read.js";

// These match a field's name in lower case, without `_` and `-`.
const MORE =
  /^(?:has(?:more|next|nextpage)|more|(?:is)?truncated|incompleteresults|next(?:page)?(?:token|cursor|url|uri|link|offset|marker)?|nextrecordsurl|@?odata\.nextlink|hydra:next|continuationtoken|lastevaluatedkey)$/;
/** Those of them that a record may have too. */
const MAYBE_MORE = /^(?:more|next|last|(?:is)?truncated)$/;
/** These say so by being false. */
const LAST = /^(?:(?:is)?last(?:page)?)$/;
/** These may be set on the last page too, if another field says that it is the last. */
const POSITION = /^(?:cursor|after|continue|offset|marker)$/;
const TOTAL = /^(?:total(?:count|size|results|elements|records|hits)|@odata\.count)$/;
/** A count of rows in an envelope, but an amount in an order. */
const MAYBE_TOTAL = /^(?:total|count|totalitems)$/;
const PAGES = /^(?:totalpages|pagecount|lastpage)$/;
/** Objects beside the rows that hold such fields. */
const PAGING =
  /^(?:meta|metadata|responsemetadata|links?|hydra:view|paging|pagination|pageinfo|page)$/;
const ENVELOPE =
  /^(?:ok|success|limit|offset|skip|start(?:at)?|perpage|pagesize|maxresults|currentpage|page|previous|next)$/;

export function incomplete(): SourceError {
  return permanent("the answer is one page of several");
}

export function envelopePromisesMore(envelope: Fields, rows: number, depth = 0): boolean {
  const fields = fieldsOf(envelope);
  const aboutPages =
    depth > 0 || fields.length <= 2 || fields.some(([name]) => ENVELOPE.test(name));
  const saysWhether = fields.some(([name]) => MORE.test(name) || LAST.test(name));
  return fields.some(([name, value]) => {
    if (pointsOn(name, value)) return true;
    if (POSITION.test(name)) return !saysWhether && isToken(value);
    if (TOTAL.test(name) || (aboutPages && MAYBE_TOTAL.test(name))) return exceeds(value, rows);
    if (PAGES.test(name)) return exceeds(value, 1);
    return depth < 2 && PAGING.test(name) && envelopePromisesMore(pagingIn(value), rows, depth + 1);
  });
}

/** For an object that is read as one row. It may be a record, so a total proves nothing here. */
export function isPartialPage(object: Fields): boolean {
  const fields = fieldsOf(object);
  if (!fields.some(([name, value]) => Array.isArray(value) && !PAGING.test(name))) return false;
  const hasPrevious = fields.some(([name]) => name === "previous");
  return fields.some(([name, value]) =>
    PAGING.test(name)
      ? fieldsOf(pagingIn(value)).some((field) => pointsOn(...field))
      : pointsOn(name, value) && (hasPrevious || !MAYBE_MORE.test(name)),
  );
}

export function headersPromiseMore(headers: IncomingHttpHeaders, rows: number): boolean {
  const relations = String(headers["link"] ?? "").replace(/<[^<>]*>/g, "");
  return (
    /\brel\s*=\s*(?:"[^"]*)?\bnext\b/i.test(relations) ||
    Boolean(headers["x-next-page"]) ||
    exceeds(
      headers["x-total-count"] ?? headers["x-total"] ?? headers["content-range"]?.split("/")[1],
      rows,
    )
  );
}

function fieldsOf(object: Fields): (readonly [name: string, value: unknown])[] {
  return Object.entries(object).map(([key, value]) => [
    key.toLowerCase().replace(/[-_]/g, ""),
    value,
  ]);
}

function pointsOn(name: string, value: unknown): boolean {
  return MORE.test(name) ? isSet(value) : LAST.test(name) && value === false;
}

/** Links may also come as a list, each with its relation. */
function pagingIn(value: unknown): Fields {
  if (!Array.isArray(value)) return isObject(value) ? value : {};
  const relations = value.filter(isObject).flatMap(({ rel, relation }) => [rel, relation].flat());
  return { next: relations.some((name) => typeof name === "string" && /\bnext\b/i.test(name)) };
}

/** A number there is where this page starts. */
function isToken(value: unknown): boolean {
  return typeof value === "string" && Number.isNaN(Number(value));
}

function isSet(value: unknown): boolean {
  return value !== false && value !== 0 && !isEmpty(value);
}

function exceeds(count: unknown, most: number): boolean {
  return (typeof count === "number" || typeof count === "string") && Number(count) > most;
}
