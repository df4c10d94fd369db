import { ENV_REFERENCE } from "../../grammar/setting-text.js";
import { isObject } from "../values/read.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** The `user:password@` of a URL. */
const LOGIN = /^[a-z]+:\/\/[^/@]*@/;

/** Fills in every `${env:NAME}`. A variable's own text is never read for more of them. */
export function withEnvironment<T>(setting: T, env: Environment, isUrl = false): T {
  if (Array.isArray(setting))
    return setting.map((item: unknown) => withEnvironment(item, env)) as T;
  if (isObject(setting)) {
    const entries = Object.entries(setting).map(([key, value]) => [
      key,
      withEnvironment(value, env, key === "url" || key === "endpoint"),
    ]);
    return Object.fromEntries(entries) as T;
  }
  if (typeof setting !== "string") return setting;
  const login = isUrl ? (LOGIN.exec(setting)?.[0].length ?? 0) : 0;
  const query = isUrl ? `${setting}?`.indexOf("?") : Infinity;
  return setting.replace(ENV_REFERENCE, (_, name: string, offset: number) => {
    const value = env[name];
    if (typeof value !== "string")
      throw new TypeError(`The environment variable ${name} is not set.`);
    // An `@` or `/` in a password would otherwise send the rest of it to another host.
    return offset < login || offset > query ? encodeURIComponent(value) : value;
  }) as T;
}
