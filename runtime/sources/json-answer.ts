// From a JSON body to rows. Whatever might be an envelope or a part of the rows is an error.
import { parse } from "../language/json.js";
import { MAX_ROWS, SourceError, tooManyRows, type Answer, type Row } from "../source.js";
import { isNull, own } from "../values/fields.js";
import { isEmpty } from "../values/match.js";
import { isObject, type Fields } from "../values/read.js";
import { envelopesPromiseMore, incomplete, isPartialPage } from "./paging.js";

/** Fatal, or `Jörg` and `Jürg` in Latin-1 would read alike. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** With the wrappers of a payload: beside `errors`, GraphQL's `data` is only a part of the answer. */
const STATUS =
  /^(?:ok|success|data|results?|payload|extensions|err[\w-]*|(?:status)?_?(?:code|message)?|msg|reason|details?|description|warnings?|needed|provided|(?:request|trace)_?id|timestamp|path|(?:response_)?meta(?:data)?)$/i;

export function parseAnswer(body: Uint8Array | string): unknown {
  try {
    return parse(typeof body === "string" ? body : utf8.decode(body));
  } catch (cause) {
    throw new SourceError("the answer is not JSON", { cause });
  }
}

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
  if (isObject(body) && (body !== selected || isOnlyStatus(body)) && reportsFailure(body))
    throw new SourceError("the answer reports a failure");
  if (isObject(selected)) {
    if (isPartialPage(selected)) throw incomplete();
    return select === undefined ? { rows: [selected], form: "object" } : { rows: [selected] };
  }
  if (!Array.isArray(selected)) {
    throw new SourceError(
      select === undefined
        ? "the answer is neither a list nor an object"
        : "`select` finds no list or object in the answer",
    );
  }
  const { length } = selected;
  if (length > MAX_ROWS) throw tooManyRows();
  if (envelopesPromiseMore(envelopes, length)) throw incomplete();
  return { rows: selected.map(toRow) };
}

/** Read as one row, it could be a record with an `error` of its own, were there anything else in it. */
function isOnlyStatus(object: Fields): boolean {
  return Object.entries(object).every(([name, value]) => STATUS.test(name) || isEmpty(value));
}

function reportsFailure({ ok, success, error, errors }: Fields): boolean {
  return (
    ok === false ||
    success === false ||
    [error, errors].some((field) => Boolean(field) && !isEmpty(field))
  );
}

function toRow(element: unknown): Row {
  if (isNull(element)) throw new SourceError("the answer has null in place of a row");
  return isObject(element) ? element : { value: element };
}
