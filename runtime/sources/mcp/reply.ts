// The SDK rounds numbers, keeps the last of a repeated key and replaces bytes that are not UTF-8. So a
// result that it has accepted is read again, from its bytes.
import { isJsonContentType } from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";
import { SourceError } from "../../source.js";
import { isObject } from "../../values/read.js";
import { parseAnswer } from "../json-answer.js";

/** The response to one request, as far as it has arrived. */
export interface Reply {
  readonly id: unknown;
  readonly contentType: string | null;
  readonly chunks: Uint8Array[];
}

/** Throws unless the reply has one result, and all of it is UTF-8 JSON with one value to a key. */
export function structuredContentOf(reply: Reply | undefined): unknown {
  const [only, ...others] = (reply ? messagesOf(reply) : [])
    .filter(isObject)
    .filter(({ id, method }) => method === undefined && Number(id) === reply?.id);
  if (!isObject(only?.["result"]) || others.length > 0)
    throw new SourceError("the response does not hold exactly one result");
  return only["result"]["structuredContent"];
}

function messagesOf({ contentType, chunks }: Reply): unknown[] {
  const bytes = Buffer.concat(chunks);
  if (isJsonContentType(contentType)) return [parseAnswer(bytes)].flat();
  const messages: unknown[] = [];
  // Latin-1 keeps every byte, for `parseAnswer` to decode an event at a time.
  createParser({
    onEvent({ event, data }) {
      if ((event || "message") === "message" && /^\s*\{/.test(data))
        messages.push(parseAnswer(Buffer.from(data, "latin1")));
    },
  }).feed(bytes.toString("latin1"));
  return messages;
}
