// Apart from the settings, whose types would make every user install @types/pg.
import type { ServerOptions } from "../sql/server-options.js";

export interface PostgresOptions extends ServerOptions {
  /**
   * Set it where row-level security is meant to hide rows from the rules. By default a query that a
   * policy would filter fails, since hidden rows would pass for absent ones.
   */
  readonly rowSecurity?: boolean | undefined;
}
