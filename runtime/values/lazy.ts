/** A `let` value: computed when a rule first reads it. A failure is thrown to every reader. */
export function lazy<T>(compute: () => T): () => T {
  let state: { value: T } | { failure: unknown } | undefined;
  return () => {
    try {
      state ??= { value: compute() };
    } catch (failure) {
      state = { failure };
    }
    if ("failure" in state) throw state.failure;
    return state.value;
  };
}
