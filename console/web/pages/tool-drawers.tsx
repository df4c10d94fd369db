import { useMutation } from "@tanstack/react-query";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";
import type { ToolCoverage } from "../../../runtime/store/overview/types.js";
import { client, send, useCanChange, useLive, withQuery } from "../api.js";
import { Drawer, Loaded, Problem } from "../parts/page.js";
import { Text } from "../parts/text.js";

function useToolChange(method: "POST" | "DELETE", onDone: () => void) {
  return useMutation({
    mutationFn: (tool: object) => send("/api/tools", method, tool),
    onSuccess: () => client.invalidateQueries({ queryKey: ["/api/coverage"] }).then(onDone),
  });
}

export function RegisterTool({
  agents,
  onClose,
}: {
  agents: readonly string[];
  onClose: () => void;
}): ReactNode {
  const register = useToolChange("POST", onClose);
  function submit(form: FormData): void {
    const field = (name: string): string => (form.get(name) as string).trim();
    register.mutate({
      agent: field("agent"),
      name: field("name"),
      arguments: field("arguments")
        .split(/[\s,]+/)
        .filter(Boolean),
    });
  }
  return (
    <Drawer title="Register a tool" onClose={onClose}>
      <form
        className="form"
        onSubmit={(event) => (event.preventDefault(), submit(new FormData(event.currentTarget)))}
      >
        <small>
          It joins the agent's coverage and its definitions file. That protects nothing yet: rules
          stay in git.
        </small>
        {register.error && <Problem>{register.error.message}</Problem>}
        <label>
          Agent
          <input name="agent" list="agents" required defaultValue={agents[0] ?? "default"} />
        </label>
        <datalist id="agents">
          {agents.map((agent) => (
            <option key={agent} value={agent} />
          ))}
        </datalist>
        <label>
          Tool name
          <input name="name" required placeholder="issue_refund" autoCapitalize="none" />
        </label>
        <label>
          Arguments
          <input name="arguments" placeholder="order_id, amount" autoCapitalize="none" />
        </label>
        <button className="primary" disabled={register.isPending}>
          Register
        </button>
      </form>
    </Drawer>
  );
}

export function StarterRule({
  agent,
  tool: { name, registered },
  onClose,
}: {
  agent: string;
  tool: ToolCoverage;
  onClose: () => void;
}): ReactNode {
  const starter = useLive<{ yaml: string }>(
    withQuery("/api/coverage/starter", { agent, name }),
    false,
  );
  const copy = useMutation({
    mutationFn: async (text: string) => navigator.clipboard.writeText(text),
  });
  const [forget, canChange] = [useToolChange("DELETE", onClose), useCanChange()];
  return (
    <Drawer
      title={
        <>
          Starter rule for <Text>{name}</Text>
        </>
      }
      onClose={onClose}
    >
      <small>
        Paste it under <code>tools:</code> in the rule file. It holds every call until you turn its
        suggestions into rules.
      </small>
      <Loaded query={starter}>
        {({ yaml }) => (
          <>
            <pre tabIndex={0}>{yaml}</pre>
            {copy.error && (
              <Problem>The browser does not allow copying here. Select the text instead.</Problem>
            )}
            {forget.error && <Problem>{forget.error.message}</Problem>}
            <div className="actions">
              <button className="primary" onClick={() => copy.mutate(yaml)}>
                {copy.isSuccess ? (
                  <>
                    <Check />
                    Copied
                  </>
                ) : (
                  <>
                    <Copy />
                    Copy
                  </>
                )}
              </button>
              {registered && canChange && (
                <button className="danger" onClick={() => forget.mutate({ agent, name })}>
                  Unregister the tool
                </button>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Drawer>
  );
}
