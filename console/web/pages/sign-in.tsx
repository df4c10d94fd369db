import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { send } from "../api.js";
import { Problem } from "../parts/page.js";

export function SignIn(): ReactNode {
  const [token, setToken] = useState("");
  const signIn = useMutation({
    mutationFn: () => send("/signin", "POST", { token }),
    onSuccess: () => location.reload(),
  });
  const isOldLink = new URLSearchParams(location.search).has("link");
  return (
    <main className="sign-in">
      <title>Sign in · ActionRail</title>
      <form className="card form" onSubmit={(event) => (event.preventDefault(), signIn.mutate())}>
        <div className="brand">
          <img src="/icon.svg" alt="" />
          ActionRail
        </div>
        <h1>Sign in to the Console</h1>
        {signIn.error ? (
          <Problem>{signIn.error.message}</Problem>
        ) : (
          isOldLink && <Problem>That link is from an earlier start.</Problem>
        )}
        <label>
          Token
          <input
            type="password"
            autoComplete="current-password"
            required
            autoFocus
            value={token}
            onChange={({ target }) => setToken(target.value)}
          />
        </label>
        <button className="primary" disabled={signIn.isPending}>
          Sign in
        </button>
        <small>
          Open the link that <code>actionrail console</code> printed, or ask its operator to run{" "}
          <code>actionrail tokens create</code> for you.
        </small>
      </form>
    </main>
  );
}
