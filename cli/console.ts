import { randomBytes } from "node:crypto";
import { startConsole, type RunningConsole } from "../console/server/index.js";
import { announceHolds } from "../console/server/webhook.js";
import { withEnvironment } from "../runtime/sources/environment.js";
import { describeStore, withStore } from "./open-store.js";
import { userName, warnOnce, whenStopped } from "./process.js";
import { describeFileError } from "./read-text.js";
import { UsageError } from "./usage-error.js";

/** The least that Standard Webhooks allows. */
const MIN_KEY_BYTES = 24;

export interface ConsoleOptions {
  readonly store?: string;
  readonly host: string;
  readonly port: number;
  readonly url?: string;
  readonly notify?: string;
}

export function serveConsole({
  store: storeUrl,
  host,
  port,
  ...flags
}: ConsoleOptions): Promise<number> {
  const [url, target] = [webAddress("--url", flags.url), webAddress("--notify", flags.notify)];
  if (url && url.href !== `${url.origin}/`)
    throw new UsageError("--url takes no path: the Console needs a host of its own");
  const webhook = target && { target, key: signingKey() };
  return withStore(storeUrl, async (store) => {
    await store.ready();
    let running: RunningConsole;
    try {
      running = await startConsole({ store, host, port, url, owner: userName() });
    } catch (cause) {
      throw new UsageError(`cannot listen on ${host}:${port}: ${describeFileError(cause)}`, {
        cause,
      });
    }
    const [stopping, stopped] = [new AbortController(), whenStopped()];
    const announcing =
      webhook &&
      announceHolds(
        store.notices,
        { ...webhook, consoleUrl: running.url, warn: warnOnce },
        stopping.signal,
      );
    console.log(
      `The Console is running on ${describeStore(storeUrl)}. Sign in with this link:\n\n  ${running.signInLink}\n`,
    );
    await stopped;
    stopping.abort();
    await Promise.all([announcing, running.close()]);
    return 0;
  });
}

/** No message repeats it, as a webhook's URL is often its password. */
function webAddress(flag: string, text: string | undefined): URL | undefined {
  if (text === undefined) return undefined;
  let url;
  try {
    url = URL.parse(withEnvironment(text, process.env));
  } catch (cause) {
    throw new UsageError(`${flag}: ${(cause as Error).message}`, { cause });
  }
  if (!url || !/^https?:$/.test(url.protocol) || url.username)
    throw new UsageError(`${flag} takes an http(s) URL without a login`);
  return url;
}

function signingKey(): Buffer {
  const given = process.env["ACTIONRAIL_NOTIFY_SECRET"];
  if (given !== undefined) return keyOf(given);
  const key = randomBytes(32);
  console.log(
    `Webhooks are signed with a new secret. To keep it, set ACTIONRAIL_NOTIFY_SECRET=whsec_${key.toString("base64")}`,
  );
  return key;
}

/** `whsec_` marks base64, as the libraries of Standard Webhooks expect. */
function keyOf(secret: string): Buffer {
  const key = secret.startsWith("whsec_")
    ? Buffer.from(secret.slice(6), "base64")
    : Buffer.from(secret);
  // Node passes over what is not base64, where a receiver would read another key or none.
  if (key.length < MIN_KEY_BYTES || /^whsec_(?![A-Za-z\d+/]+={0,2}\s*$)/.test(secret)) {
    throw new UsageError(
      `ACTIONRAIL_NOTIFY_SECRET takes at least ${MIN_KEY_BYTES} bytes, as text or as whsec_ and base64. Unset it to get a new one`,
    );
  }
  return key;
}
