import { buryTheDead, theDead } from "../processes.js";
import { SegmentReader } from "../segments/reader.js";
import type { Session } from "../session.js";
import { callDetail } from "./call.js";
import { coverage } from "./coverage.js";
import { feed } from "./feed.js";
import { health } from "./health.js";
import { names } from "./names.js";
import { registerTool, unregisterTool } from "./registered.js";
import { reviewQueue } from "./reviews.js";
import { timeline } from "./timeline.js";
import type {
  ActivityDetail,
  ActivityFilter,
  ActivityPage,
  AgentCoverage,
  AgentHealth,
  OverviewQueries,
  RegisteredTool,
  ReviewQueue,
  Timeline,
} from "./types.js";

/** What the Console shows. It needs neither the rules nor the secret. */
export class Overview implements OverviewQueries {
  readonly #segments: SegmentReader;

  constructor(
    private readonly session: Session,
    private readonly processId: string,
  ) {
    this.#segments = new SegmentReader(session);
  }

  async activity(
    filter: ActivityFilter,
    { before = Infinity, limit = 100 }: Parameters<OverviewQueries["activity"]>[1] = {},
  ): Promise<ActivityPage> {
    await this.#noticeDeaths();
    return feed(this.session, this.#segments, filter, before, limit);
  }

  timeline(filter: ActivityFilter): Promise<Timeline> {
    return timeline(this.session, this.#segments, filter);
  }

  names(): ReturnType<OverviewQueries["names"]> {
    return names(this.session, this.#segments);
  }

  async call(id: string): Promise<ActivityDetail | undefined> {
    await this.#noticeDeaths();
    return this.session.read((db) => callDetail(db, id));
  }

  reviews(): Promise<ReviewQueue> {
    return this.session.read(reviewQueue);
  }

  coverage(): Promise<readonly AgentCoverage[]> {
    return coverage(this.session, this.#segments);
  }

  register(tool: RegisteredTool): Promise<void> {
    return this.session.transact([], (db) => registerTool(db, tool));
  }

  unregister(agent: string, name: string): Promise<void> {
    return this.session.transact([], (db) => unregisterTool(db, agent, name));
  }

  async health(): Promise<readonly AgentHealth[]> {
    await this.#noticeDeaths();
    return health(this.session, this.#segments);
  }

  /** No agent may be left to do it. Most of the time none has died, which needs no write lock. */
  async #noticeDeaths(): Promise<void> {
    const { session, processId } = this;
    const dead = await session.use((engine) =>
      session.read((db) => theDead(db, engine, processId)),
    );
    if (dead.length > 0)
      await session.transact([], (db, engine) => buryTheDead(db, engine, processId));
  }
}
