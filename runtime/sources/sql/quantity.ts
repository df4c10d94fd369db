import { permanent } from "../../source.js";
import { toInstant } from "../../values/instant.js";

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const TIME_OF_DAY = /^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?$/;

export function isPlainNumber(text: string): boolean {
  return NUMBER.test(text);
}

/**
 * Text that a query orders or calculates with. MySQL and SQLite make something of any text there, so
 * that `1 March` lies in no range, and the lookup finds no row.
 */
export function plainQuantity(text: string): string {
  if (isPlainNumber(text) || TIME_OF_DAY.test(text) || toInstant(text)) return text;
  throw permanent("the query orders or calculates with text that is neither a number nor a time");
}
