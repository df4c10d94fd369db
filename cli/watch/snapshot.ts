import { statSync } from "node:fs";

/**
 * How some files were when each was first looked at. It goes by path rather than by file events,
 * so a save by rename, a deleted folder and a mounted volume need no care of their own.
 */
export class Snapshot {
  readonly #stamps = new Map<string, string>();

  /** Call it before reading the file, so that no change can fall between the two. */
  add(path: string): void {
    this.#stamps.getOrInsertComputed(path, stampOf);
  }

  /** Whether any has changed since the last look. */
  refresh(): boolean {
    let changed = false;
    for (const [path, before] of this.#stamps) {
      const now = stampOf(path);
      changed ||= now !== before;
      this.#stamps.set(path, now);
    }
    return changed;
  }
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "missing";
  } catch {
    return "unreadable";
  }
}
