// From a JSON body to rows. Whatever might be an envelope or a partial page is an error.
import { MAX_ROWS, SourceError, tooManyRows, type Answer, type Row } from "../source.js";
import { isNull, own } from "../values/fields.js";
import { isEmpty } from "../values/match.js";
import { isObject, type Fields } from "../values/read.js";

/** Fields by which APIs say that there is another page, without case, `_` or `-`. */
const MORE =
  /^(?:has(?:more|next|nextpage)|more|istruncated|truncated|incompleteresults|next(?:page)?(?:token|cursor|url|uri|link|offset|marker)?|nextrecordsurl|@odata\.nextlink|continuationtoken|lastevaluatedkey)$/;
const TOTAL = /^(?:total(?:count|size|results|items|elements|records)?|count|@odata\.count)$/;
/** Objects beside the rows that hold such fields. */
const PAGING = /^(?:meta|metadata|responsemetadata|links|paging|pagination|pageinfo|page)$/;

export function toAnswer(body: unknown, select: string | undefined): Answer {
  let selected = body;
  const envelopes: Fields[] = [];
  for (const step of select === undefined || select === "." ? [] : select.split(".")) {
    if (isObject(selected)) envelopes.push(selected);
    selected =
      isObject(selected) || (Array.isArray(selected) && /^\d+$/.test(step))
        ? own(selected, step)
        : undefined;
  }
  if (isObject(selected)) {
    return select === undefined ? { rows: [selected], form: "object" } : { rows: [selected] };
  }
  if (!Array.isArray(selected)) {
    throw new SourceError(
      select === undefined
        ? "the answer is neither a list nor an object"
        : "`select` finds no list or object in the answer",
    );
  }
  if (selected.length > MAX_ROWS) throw tooManyRows();
  const { length } = selected;
  if (envelopes.some((envelope) => promisesMore(envelope, length, 0))) throw incomplete();
  if (envelopes.some(reportsFailure)) throw new SourceError("the answer reports a failure");
  return { rows: selected.map(toRow) };
}

export function incomplete(): SourceError {
  return new SourceError("the answer is one page of several", { permanent: true });
}

function promisesMore(envelope: Fields, rows: number, depth: number): boolean {
  return Object.entries(envelope).some(([key, value]) => {
    const name = key.toLowerCase().replace(/[-_]/g, "");
    if (MORE.test(name)) return value !== false && value !== 0 && !isEmpty(value);
    if (TOTAL.test(name)) return typeof value === "number" && value > rows;
    if (name === "done") return value === false;
    return (
      depth < 2 && PAGING.test(name) && isObject(value) && promisesMore(value, rows, depth + 1)
    );
  });
}

function reportsFailure({ ok, success, error, errors }: Fields): boolean {
  return (
    ok === false ||
    success === false ||
    (Boolean(error) && !isEmpty(error)) ||
    (Boolean(errors) && !isEmpty(errors))
  );
}

function toRow(element: unknown): Row {
  if (isNull(element)) throw new SourceError("the answer has null in place of a row");
  return isObject(element) ? element : { value: element };
}
