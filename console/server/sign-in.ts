import { Hono, type Context, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { hashOfToken, type Holder, type Tokens } from "../../runtime/store/tokens.js";
import { valid } from "./valid.js";

const COOKIE_SECONDS = 30 * 86_400;

export interface SignedIn {
  Variables: { holder: Holder };
}

export interface Keys {
  readonly tokens: Tokens;
  /** The token of the printed link, and who it stands for. It ends with the process. */
  readonly launch: { readonly token: string; readonly holder: Holder };
  /** Where people reach the Console. */
  readonly url: () => URL;
}

/** Browsers share a host's cookies among its ports, and two Consoles must not sign each other out. */
function cookieName({ url }: Keys): string {
  return `actionrail_${url().port}`;
}

function isLaunchToken({ launch }: Keys, token: string): boolean {
  // Hashed, so that the time of the comparison says nothing about the token.
  return hashOfToken(token) === hashOfToken(launch.token);
}

/** Asked anew on every request, so that a revoked token stops at once. */
async function holderOf(keys: Keys, token: string | undefined): Promise<Holder | undefined> {
  if (!token) return undefined;
  return isLaunchToken(keys, token) ? keys.launch.holder : keys.tokens.holderOf(token);
}

export function requireSignIn(keys: Keys): MiddlewareHandler<SignedIn> {
  return async (c, next) => {
    const bearer = /^Bearer (.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    const holder = await holderOf(keys, bearer ?? getCookie(c, cookieName(keys)));
    if (!holder) return c.json({ error: "Sign in first." }, 401);
    if (holder.role !== "reviewer" && !["GET", "HEAD"].includes(c.req.method))
      return c.json({ error: "A viewer cannot change anything." }, 403);
    c.set("holder", holder);
    return next();
  };
}

export function signInRoutes(keys: Keys): Hono {
  const remember = (c: Context, token: string): void =>
    setCookie(c, cookieName(keys), token, {
      httpOnly: true,
      sameSite: "Strict",
      secure: keys.url().protocol === "https:",
      maxAge: COOKIE_SECONDS,
    });
  return (
    new Hono()
      // A named token is never taken from a URL, which logs and histories keep.
      .get("/signin", (c) => {
        const token = c.req.query("token") ?? "";
        if (!isLaunchToken(keys, token)) return c.redirect("/?link=old");
        remember(c, token);
        return c.redirect("/");
      })
      .post("/signin", valid("json", z.object({ token: z.string().trim() })), async (c) => {
        const { token } = c.req.valid("json");
        if (!(await holderOf(keys, token)))
          return c.json({ error: "This token is not known. It may have been revoked." }, 401);
        remember(c, token);
        return c.json({});
      })
      .post("/signout", (c) => {
        deleteCookie(c, cookieName(keys));
        return c.json({});
      })
  );
}
