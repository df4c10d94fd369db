// A case file has a schema. A fixture from JavaScript has only this between a slip and a false pass.
import { isObject, type Fields } from "../values/read.js";

const ANSWER_KEYS = ["by_params", "by_value", "rows"];

export function checkFixture(
  fixture: unknown,
  place = "fixture",
  keys = ["by_query", ...ANSWER_KEYS],
): void {
  if (fixture === "unavailable") return;
  const fields = fieldsOf(fixture, place);
  const unknown = Object.keys(fields).find((key) => !keys.includes(key));
  if (unknown !== undefined)
    throw new TypeError(`${place} has no key \`${unknown}\`. Its keys are ${keys.join(", ")}.`);
  const {
    by_query: tables = {},
    by_params: entries = [],
    by_value: records = {},
    rows = [],
  } = fields;
  for (const [text, table] of Object.entries(fieldsOf(tables, `${place}.by_query`)))
    checkFixture(table, `${place}.by_query[${text}]`, ANSWER_KEYS);
  if (!Array.isArray(entries)) throw new TypeError(`${place}.by_params must be a list.`);
  for (const [i, entry] of entries.entries()) {
    const { params, rows } = fieldsOf(entry, `${place}.by_params[${i}]`);
    fieldsOf(params, `${place}.by_params[${i}].params`);
    checkAnswer(rows, `${place}.by_params[${i}].rows`);
  }
  for (const [key, answer] of Object.entries(fieldsOf(records, `${place}.by_value`)))
    checkAnswer(answer, `${place}.by_value[${key}]`);
  checkAnswer(rows, `${place}.rows`);
}

function fieldsOf(value: unknown, place: string): Fields {
  if (!isObject(value)) throw new TypeError(`${place} must be an object.`);
  return value;
}

function checkAnswer(answer: unknown, place: string): void {
  if (answer !== null && answer !== "unavailable" && ![answer].flat().every(isObject))
    throw new TypeError(`${place} must be a row, a list of rows, null or "unavailable".`);
}
