// The ways in which APIs say that an answer is one page of several. Nothing follows them, so such an
// answer proves nothing.
import type { IncomingHttpHeaders } from "node:http";
import { permanent, type SourceError } from "../source.js";
import { isEmpty } from "../values/match.js";
import { isObject, type Fields } from "../values/read.js";

// These match a field's name in lower case, without `_` and `-`.
const MORE =
  /^(?:has(?:more|next|nextpage)|more|(?:is)?truncated|incompleteresults|next(?:page)?(?:token|cursor|url|uri|link|offset|marker)?|nextrecordsurl|@odata\.nextlink|continuationtoken|lastevaluatedkey)$/;
/** Those of them that a record may have too. */
const MAYBE_MORE = /^(?:more|next|(?:is)?truncated)$/;
const TOTAL = /^(?:total(?:count|size|results|elements|records|hits)|@odata\.count)$/;
/** A count of rows in an envelope, but an amount in an order. */
const MAYBE_TOTAL = /^(?:total|count|totalitems)$/;
const PAGES = /^(?:totalpages|pagecount|lastpage)$/;
/** Objects beside the rows that hold such fields. */
const PAGING = /^(?:meta|metadata|responsemetadata|links|paging|pagination|pageinfo|page)$/;
const ENVELOPE =
  /^(?:ok|success|limit|offset|skip|start(?:at)?|perpage|pagesize|maxresults|currentpage|page|previous|next)$/;

export function incomplete(): SourceError {
  return permanent("the answer is one page of several");
}

export function envelopePromisesMore(envelope: Fields, rows: number, depth = 0): boolean {
  const fields = fieldsOf(envelope);
  const aboutPages =
    depth > 0 || fields.length <= 2 || fields.some(([name]) => ENVELOPE.test(name));
  return fields.some(([name, value]) => {
    if (MORE.test(name)) return isSet(value);
    if (TOTAL.test(name) || (aboutPages && MAYBE_TOTAL.test(name))) return exceeds(value, rows);
    if (PAGES.test(name)) return exceeds(value, 1);
    return (
      depth < 2 &&
      PAGING.test(name) &&
      isObject(value) &&
      envelopePromisesMore(value, rows, depth + 1)
    );
  });
}

/** For an object that is read as one row. It may be a record, so a total proves nothing here. */
export function isPartialPage(object: Fields): boolean {
  if (!Object.values(object).some(Array.isArray)) return false;
  const fields = fieldsOf(object);
  const hasPrevious = fields.some(([name]) => name === "previous");
  return fields.some(([name, value]) =>
    PAGING.test(name) && isObject(value)
      ? fieldsOf(value).some(([inner, mark]) => MORE.test(inner) && isSet(mark))
      : MORE.test(name) && isSet(value) && (hasPrevious || !MAYBE_MORE.test(name)),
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

function isSet(value: unknown): boolean {
  return value !== false && value !== 0 && !isEmpty(value);
}

function exceeds(count: unknown, most: number): boolean {
  return (typeof count === "number" || typeof count === "string") && Number(count) > most;
}
