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
const MAYBE_MORE = /^(?:more|next|(?:is)?truncated)$/;
/** These say so by being false. */
const LAST = /^(?:is)?last(?:page)?$/;
/** These may be set on the last page too, if another field says that it is the last. */
const POSITION = /^(?:cursor|after|continue|offset|marker)$/;
const TOTAL = /^(?:total(?:count|size|results|elements|records|hits)|@odata\.count)$/;
/** A count of rows in an envelope, but an amount in an order. */
const MAYBE_TOTAL = /^(?:total|count|totalitems)$/;
const PAGES = /^(?:totalpages|pagecount|lastpage)$/;
/** Objects beside the rows that hold such fields. */
const PAGING =
  /^(?:meta|metadata|responsemetadata|links?|hydra:view|paging|pagination|pageinfo|page|cursor)$/;
const ENVELOPE =
  /^(?:ok|success|limit|offset|cursor|continue|skip|start(?:at)?|perpage|pagesize|maxresults|currentpage|page|previous|next)$/;
/** These match a key as it is written. A record has one, such as `order_id`; a request's own id is none. */
const NAMES_RECORD = /(?:^|[-_])(?:id|ID|uuid|number|currency)$|(?:Id|ID|Number|Currency)$/;
const NAMES_REQUEST = /request|trace|correlation|query|search|scroll|pit_|page/i;
/** The one `offset` that is no place in a list. */
const TIME_ZONE = /^[+-]\d\d:\d\d$/;

interface Field {
  readonly name: string;
  readonly value: unknown;
  readonly depth: number;
  /** Its object looks like an envelope, and not like a record that happens to have such a field. */
  readonly aboutPages: boolean;
  /** Its object has an `id` or is the `metadata` of one that has, and has nothing of an envelope. */
  readonly ofRecord: boolean;
}

export function incomplete(): SourceError {
  return permanent("the answer is one page of several");
}

/** For the objects around a list of rows, from the outermost in. */
export function envelopesPromiseMore(envelopes: readonly Fields[], rows: number): boolean {
  // Beside the rows, it is about them, which a cursor further out need not be.
  const isLast = fieldsOf(envelopes.at(-1) ?? {}).some(
    ({ name, value }) => name === "hasmore" && value === false,
  );
  return envelopes.some((envelope) => promisesMore(withPagingFields(envelope), rows, isLast));
}

function promisesMore(fields: readonly Field[], rows: number, isLast: boolean): boolean {
  const settled = isLast || fields.some(saysWhether);
  return fields.some((given) => {
    // Around a selected list, `metadata` is as likely a page's as a record's.
    const field = given.depth > 0 ? { ...given, ofRecord: false } : given;
    const { name, value, aboutPages } = field;
    if (isCursor(field)) return !settled;
    if (TOTAL.test(name) || (aboutPages && MAYBE_TOTAL.test(name))) return exceeds(value, rows);
    return PAGES.test(name) && value !== false ? exceeds(value, 1) : pointsOn(field);
  });
}

/** For an object that is read as one row. It may be a record, so a total proves nothing here. */
export function isPartialPage(object: Fields): boolean {
  const lists = Object.values(object).filter(Array.isArray);
  const hasPrevious = fieldsOf(object).some(({ name }) => name === "previous");
  const fields = withPagingFields(object);
  const settled = fields.some(saysWhether);
  return fields.some((field) => {
    // A list of links is not the list that is paged.
    if (lists.every((list) => list === field.value)) return false;
    if (isCursor(field)) return field.aboutPages && !settled;
    return pointsOn(field) && (hasPrevious || field.depth > 0 || !MAYBE_MORE.test(field.name));
  });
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

function fieldsOf(object: Fields, parent?: Field): Field[] {
  const depth = parent ? parent.depth + 1 : 0;
  const entries = Object.entries(object)
    .map(([key, value]) => [key.toLowerCase().replace(/[-_]/g, ""), value] as const)
    .filter(([name, value]) => name !== "offset" || !isTimeZone(value));
  const isEnvelope = entries.some(([name]) => ENVELOPE.test(name));
  const isNamed = Object.keys(object).some(
    (key) => NAMES_RECORD.test(key) && !NAMES_REQUEST.test(key),
  );
  const aboutPages = isEnvelope || depth > 0 || entries.length <= 2 || !isNamed;
  const ofRecord = parent
    ? !isEnvelope && parent.ofRecord && parent.name === "metadata"
    : !aboutPages && entries.some(([name, value]) => name === "id" && isSet(value));
  return entries.map(([name, value]) => ({ name, value, depth, aboutPages, ofRecord }));
}

function withPagingFields(object: Fields, parent?: Field): Field[] {
  return fieldsOf(object, parent).flatMap((field) =>
    field.depth < 2 && PAGING.test(field.name) && isObject(field.value)
      ? withPagingFields(field.value, field)
      : field,
  );
}

/** A `count` may be that of this page, and a total may be null, so neither says it. */
function saysWhether({ name, value }: Field): boolean {
  if (LAST.test(name) && typeof value === "boolean") return true;
  return MORE.test(name) || ((TOTAL.test(name) || PAGES.test(name)) && exceeds(value, -1));
}

function pointsOn({ name, value, ofRecord }: Field): boolean {
  if (MORE.test(name)) return isSet(value);
  if (LAST.test(name)) return value === false && (!ofRecord || name.endsWith("page"));
  return PAGING.test(name) && Array.isArray(value) && value.some(isNextLink);
}

function isNextLink(link: unknown): boolean {
  return isObject(link) && [link["rel"], link["relation"]].flat().includes("next");
}

function isTimeZone(value: unknown): boolean {
  return typeof value === "string" && TIME_ZONE.test(value);
}

function isCursor({ name, value, ofRecord }: Field): boolean {
  if (ofRecord || !POSITION.test(name) || !isSet(value) || isObject(value)) return false;
  // An `offset` that is a number is where this page starts.
  return name === "offset" ? Number.isNaN(Number(value)) : value !== "0";
}

function isSet(value: unknown): boolean {
  return value !== false && value !== 0 && !isEmpty(value);
}

function exceeds(count: unknown, most: number): boolean {
  return (typeof count === "number" || typeof count === "string") && Number(count) > most;
}
