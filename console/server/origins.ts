// A page on another site can make a browser call us, also under a name that it points at this machine.
import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

/** `origins` are all the addresses under which the Console is meant to be reached. */
export function onlyFrom(origins: () => readonly string[]): MiddlewareHandler {
  return async (c, next) => {
    const [host, origin] = [c.req.header("host")?.toLowerCase(), c.req.header("origin")];
    if (!origins().some((own) => new URL(own).host === host))
      return c.json({ error: "The Console does not answer under this host name. See --url." }, 403);
    if (origin !== undefined && !origins().includes(origin))
      return c.json({ error: "The request comes from another site." }, 403);
    return next();
  };
}

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: "DENY",
  referrerPolicy: "same-origin",
  // That is for whoever owns the domain to decide.
  strictTransportSecurity: false,
});
