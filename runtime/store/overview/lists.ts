export function groupedByAgent<Row extends { readonly agent: string }>(
  rows: readonly Row[],
): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) if (!groups.get(row.agent)?.push(row)) groups.set(row.agent, [row]);
  return groups;
}

/** By code unit, as the two databases collate differently. */
export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return a.name < b.name ? -1 : 1;
}
