export function groupedByAgent<Row extends { readonly agent: string }>(
  rows: readonly Row[],
): Map<string, Row[]> {
  return Map.groupBy(rows, ({ agent }) => agent);
}

/** By code unit, as the two databases collate differently. */
export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return a.name < b.name ? -1 : 1;
}
