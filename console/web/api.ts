import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  useQuery,
  type UseQueryResult,
} from "@tanstack/react-query";
import type { ReviewQueue } from "../../runtime/store/overview/types.js";
import type { Holder } from "../../runtime/store/tokens.js";

/** A server's value after JSON. */
export type Sent<T> = T extends Date
  ? string
  : T extends object
    ? { [Key in keyof T]: Sent<T[Key]> }
    : T;

class RequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const ME = "/api/me";

export const client: QueryClient = new QueryClient({
  // The store may be on this very machine, so being offline is no reason to stop asking.
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof RequestError && error.status === 401) client.setQueryData([ME], null);
    },
  }),
});

export async function send<T>(path: string, method = "GET", body?: object): Promise<Sent<T>> {
  const response = await fetch(path, {
    method,
    ...(body && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
  }).catch(() => {
    throw new RequestError(0, "The Console cannot be reached.");
  });
  const answer = (await response.json().catch(() => ({}))) as { error?: string };
  if (!response.ok)
    throw new RequestError(
      response.status,
      answer.error ?? `The Console answered ${response.status}.`,
    );
  return answer as Sent<T>;
}

export function withQuery(
  path: string,
  values: Readonly<Record<string, string | undefined>>,
): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** Asks again every `everyMs`. `path` may be a function, for a range that moves with the clock. */
export function useLive<T>(
  key: string,
  everyMs: number | false,
  path = (): string => key,
): UseQueryResult<Sent<T>> {
  return useQuery({
    queryKey: [key],
    queryFn: () => send<T>(path()),
    refetchInterval: everyMs,
    placeholderData: keepPreviousData,
  });
}

/** Null when nobody is signed in. */
export function useMe(): UseQueryResult<Holder | null> {
  return useQuery({
    queryKey: [ME],
    queryFn: () => send<Holder>(ME),
    staleTime: Infinity,
    retryOnMount: false,
  });
}

export function useCanChange(): boolean {
  return useMe().data?.role === "reviewer";
}

export type Queue = ReviewQueue & { readonly now: Date };

/** It goes on in a hidden tab, whose title counts the waiting calls. */
export function useQueue(): UseQueryResult<Sent<Queue>> {
  return useQuery({
    queryKey: ["/api/approvals"],
    queryFn: () => send<Queue>("/api/approvals"),
    refetchInterval: 1_000,
    refetchIntervalInBackground: true,
  });
}
