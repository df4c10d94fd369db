/** No database takes every text: PostgreSQL refuses NUL. */
export function storable(text: string, length: number): string {
  return String(text).slice(0, length).toWellFormed().replaceAll("\0", "\ufffd");
}
