import { Activity as Pulse, Bot, Inbox, LogOut, Moon, ShieldCheck, Sun } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Link, useLocation } from "wouter";
import type { Holder } from "../../runtime/store/tokens.js";
import { send, useQueue } from "./api.js";
import { Activity } from "./pages/activity.js";
import { Agents } from "./pages/agents.js";
import { Coverage } from "./pages/coverage.js";
import { Review } from "./pages/review.js";
import { Empty } from "./parts/page.js";

const pages = [
  { path: "/", name: "Review", Icon: Inbox, Page: Review },
  { path: "/activity", name: "Activity", Icon: Pulse, Page: Activity },
  { path: "/coverage", name: "Coverage", Icon: ShieldCheck, Page: Coverage },
  { path: "/agents", name: "Agents", Icon: Bot, Page: Agents },
];

export function Shell({ me }: { me: Holder }): ReactNode {
  const [location] = useLocation();
  const waiting = useQueue().data?.total ?? 0;
  const current = pages.find(({ path }) => path === location);
  return (
    <div className="shell">
      <title>{`${waiting > 0 ? `(${waiting}) ` : ""}${current?.name ?? "Not found"} · ActionRail`}</title>
      <a className="skip" href="#main">
        Skip to the page
      </a>
      <header className="side">
        <div className="brand">
          <img src="/icon.svg" alt="" />
          ActionRail
        </div>
        <nav aria-label="Pages">
          {pages.map(({ path, name, Icon }) => (
            <Link key={path} href={path} aria-current={path === location ? "page" : undefined}>
              <Icon />
              {name}
              {path === "/" && waiting > 0 && (
                <span className="tally">
                  {waiting}
                  <span className="unseen"> waiting</span>
                </span>
              )}
            </Link>
          ))}
        </nav>
        <div className="account">
          <div>
            <strong>{me.name}</strong>
            <small>{me.role}</small>
          </div>
          <ThemeSwitch />
          <button
            className="icon"
            aria-label="Sign out"
            title="Sign out"
            onClick={() => void send("/signout", "POST", {}).then(() => window.location.reload())}
          >
            <LogOut />
          </button>
        </div>
      </header>
      <main id="main" tabIndex={-1}>
        {current ? (
          <current.Page />
        ) : (
          <Empty Icon={Inbox} title="There is no such page">
            <Link href="/">Go to Review</Link>
          </Empty>
        )}
      </main>
    </div>
  );
}

/** Until it is used, the system's setting applies. */
function ThemeSwitch(): ReactNode {
  const [chosen, choose] = useState(() => localStorage.getItem("theme"));
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = isDark ? "light" : "dark";
  useEffect(() => {
    if (!chosen) return;
    localStorage.setItem("theme", chosen);
    document.documentElement.style.colorScheme = chosen;
  }, [chosen]);
  return (
    <button
      className="icon"
      aria-label={`Use the ${other} theme`}
      title={`Use the ${other} theme`}
      onClick={() => choose(other)}
    >
      {isDark ? <Sun /> : <Moon />}
    </button>
  );
}
