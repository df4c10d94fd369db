import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { client, useMe } from "./api.js";
import { SignIn } from "./pages/sign-in.js";
import { Shell } from "./shell.js";
import "./styles/index.css";

function App(): ReactNode {
  const { data: me, isPending } = useMe();
  if (me) return <Shell me={me} />;
  return isPending ? null : <SignIn />;
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={client}>
    <App />
  </QueryClientProvider>,
);
