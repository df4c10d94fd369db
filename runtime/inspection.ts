// What `actionrail verify` asks of a Source. No lookup is run, and no call's value is involved.
import type { Bound, Lookup, SourceAdapter } from "./source.js";

export type ColumnKind = "text" | "number" | "boolean" | "time" | "uuid" | "other";

export interface Inspection {
  /** The database's own words on why it will not prepare the query. */
  readonly refusal?: string;
  readonly columns?: readonly { readonly name: string; readonly kind: ColumnKind }[];
  /** The type that the database gives each placeholder, by its position in `params`. */
  readonly params?: ReadonlyMap<number, ColumnKind>;
  /** Tables that the lookup reads in full. */
  readonly scans?: readonly string[];
}

export interface InspectableSource extends SourceAdapter {
  /** Throws a SourceError if the Source cannot be reached. */
  inspect(lookup: Lookup, samples: readonly Bound[]): Promise<Inspection>;
}
