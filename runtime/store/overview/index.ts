import type { Session } from "../session.js";
import type { OverviewQueries } from "./types.js";

export type Overview = OverviewQueries;
export const Overview = class {} as unknown as new (
  session: Session,
  processId: string,
) => Overview;
