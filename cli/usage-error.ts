/** The command was called wrongly. It ends with exit code 2. */
export class UsageError extends Error {}
