// Announces each hold at least once, signed as the Standard Webhooks specification describes.
import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";
import type { ApprovalRecord } from "../../runtime/store/index.js";
import type { Notice, Notices } from "../../runtime/store/notices.js";
import { visible, visibleJson } from "../../runtime/visible.js";

const POLL_MS = 250;
const TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 1_000;
const MAX_RETRY_MS = 300_000;
/** Slack refuses a block of more than 3,000 characters, and escaping can make five of one. */
const MAX_BLOCK_LENGTH = 590;

export interface WebhookSettings {
  readonly target: URL;
  readonly key: Buffer;
  readonly consoleUrl: URL;
  readonly warn: (problem: string) => void;
}

/** Runs until the signal is aborted. A hold is tried for as long as it is pending. */
export async function announceHolds(
  notices: Notices,
  settings: WebhookSettings,
  signal: AbortSignal,
): Promise<void> {
  const announce = async (notice: Notice): Promise<void> =>
    notices.postpone(notice.approval.id, await deliver(notice, settings, signal));
  while (!signal.aborted) {
    try {
      await Promise.all((await notices.claim(3 * TIMEOUT_MS)).map(announce));
    } catch (error) {
      settings.warn(`the store failed: ${(error as Error).message}`);
    }
    await sleep(POLL_MS, undefined, { signal }).catch(() => {});
  }
}

/** Gives the time of the next attempt, or null once it has arrived. */
async function deliver(
  { approval, attempts }: Notice,
  { target, key, consoleUrl, warn }: WebhookSettings,
  signal: AbortSignal,
): Promise<number | null> {
  const body = visibleJson(messageOf(approval, consoleUrl));
  const time = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", key)
    .update(`${approval.id}.${time}.${body}`)
    .digest("base64");
  let waitMs = FIRST_RETRY_MS * 2 ** attempts;
  try {
    const response = await request(target, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "webhook-id": approval.id,
        "webhook-timestamp": time,
        "webhook-signature": `v1,${signature}`,
      },
      body,
      signal,
      headersTimeout: TIMEOUT_MS,
      bodyTimeout: TIMEOUT_MS,
    });
    void response.body.dump().catch(() => {});
    if (response.statusCode < 300) return null;
    waitMs = Math.max(waitMs, Number(response.headers["retry-after"]) * 1000 || 0);
    warn(`the webhook answered ${response.statusCode}, and will be tried again`);
  } catch {
    // The error may quote the URL, which is Slack's secret.
    if (!signal.aborted) warn("the webhook could not be reached, and will be tried again");
  }
  return Date.now() + Math.ceil(Math.min(waitMs, MAX_RETRY_MS));
}

/** `text` and `blocks` are for Slack, which passes over the rest. */
function messageOf(
  { id, agent, report, createdAt, expiresAt }: ApprovalRecord,
  consoleUrl: URL,
): object {
  const url = new URL(`/?request=${id}`, consoleUrl).href;
  const rules = report.reasons.flatMap(({ rule }) => rule ?? []).join(", ") || "having no rule";
  const exported = Object.entries(report.args).map(
    ([name, value]) => `${name}: ${visibleJson(value)}`,
  );
  const lines = [
    report.preview,
    ...exported.slice(0, 10),
    `${agent} called ${report.tool}. Held by ${rules}.`,
  ];
  return {
    // Slack reads markup and links in `text`, so nothing that a model chose goes there.
    text: "A call is held for review.",
    blocks: [
      ...lines.map((line) => ({
        type: "section",
        text: { type: "plain_text", text: forSlack(line), emoji: false },
      })),
      { type: "section", text: { type: "mrkdwn", text: `<${url}|Review it in the Console>` } },
    ],
    type: "call.held",
    data: { id, agent, report, createdAt, expiresAt, url },
  };
}

function forSlack(text: string): string {
  const shown = visible(text) || "(empty)";
  const short =
    shown.length > MAX_BLOCK_LENGTH ? `${shown.slice(0, MAX_BLOCK_LENGTH).toWellFormed()}…` : shown;
  return short.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
