/** Calls an application's listener. A broken one must not change a decision or end the process. */
export async function notify<Event extends unknown[]>(
  listener: ((...event: Event) => unknown) | undefined,
  ...event: Event
): Promise<void> {
  try {
    await listener?.(...event);
  } catch {
    // There is nobody left to tell.
  }
}
