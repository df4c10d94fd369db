import type { Agent } from "../execute/ledger.js";
import { functionSource } from "../function-source.js";
import {
  asSourceError,
  type Answer,
  type Source,
  type SourceAdapter,
  type Sources,
} from "../source.js";
import { turnOf } from "./agents.js";
import { HOUR_MS } from "./durations.js";
import { addLookups, LookupTotals, type LookupRow } from "./lookup-totals.js";
import type { Session } from "./session.js";
import { storable } from "./storable.js";

/** Times an agent's lookups in memory. Only the heartbeat writes them down. */
export class SourceMeter {
  /** By Source, since the last flush. */
  readonly #totals = new Map<string, LookupTotals>();

  constructor(private readonly agent: Agent) {}

  watch(sources: Sources): Sources {
    return Object.fromEntries(
      Object.entries(sources).map(([name, source]) => [name, source && this.#timed(name, source)]),
    );
  }

  /** What cannot be written is kept for the next time. */
  async flush(session: Session): Promise<void> {
    if (this.#totals.size === 0) return;
    const { name: agent, now } = this.agent;
    const hour = Math.floor(now() / HOUR_MS) * HOUR_MS;
    const rows = [...this.#totals].map(([source, totals]): LookupRow =>
      totals.toRow({ hour, agent, source }),
    );
    this.#totals.clear();
    try {
      await session.transact([turnOf(this.agent)], async (db) => {
        for (const row of rows) await addLookups(db, row);
      });
    } catch (error) {
      for (const row of rows) this.#totalsOf(row.source).addRow(row);
      throw error;
    }
  }

  #timed(given: string, source: Source): SourceAdapter {
    const name = storable(given, 200);
    const adapter = typeof source === "function" ? functionSource(source) : source;
    const answered = (start: number, answer: Answer): Answer => {
      this.#totalsOf(name).addLookup(performance.now() - start);
      return answer;
    };
    const failed = (start: number, cause: unknown): never => {
      const totals = this.#totalsOf(name);
      totals.addLookup(performance.now() - start);
      totals.addErrors(1, this.agent.now(), storable(asSourceError(cause).message, 500));
      throw cause;
    };
    return {
      lookup(lookup, values) {
        const start = performance.now();
        try {
          const answer = adapter.lookup(lookup, values);
          if (!("then" in answer)) return answered(start, answer);
          return answer.then(
            (whole) => answered(start, whole),
            (cause: unknown) => failed(start, cause),
          );
        } catch (cause) {
          return failed(start, cause);
        }
      },
      close: () => adapter.close(),
    };
  }

  #totalsOf(name: string): LookupTotals {
    return this.#totals.getOrInsertComputed(name, () => new LookupTotals());
  }
}
