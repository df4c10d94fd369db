import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { RuleResult } from "../../../runtime/store/overview/types.js";
import { reasonWords } from "../../reason-words.js";
import { outcomes } from "./badges.js";
import { Text } from "./text.js";

export function Rules({ rules }: { rules: readonly RuleResult[] }): ReactNode {
  return (
    <ul className="rules">
      {rules.map(({ id, message, reasons }, i) => {
        const outcome = reasons.some((one) => one.outcome === "block")
          ? "block"
          : reasons[0]?.outcome;
        const Icon = outcome ? outcomes[outcome].Icon : Check;
        const words = reasons.map(
          ({ code, detail }) => `${reasonWords[code]}${detail ? `: ${detail}` : ""}`,
        );
        return (
          <li key={i} className={outcome ?? "allow"}>
            <Icon />
            <div>
              {id && (
                <code>
                  <Text>{id}</Text>
                </code>
              )}
              <small>
                <Text>
                  {outcome ? [...words, message].filter(Boolean).join(". ") : "No objection"}
                </Text>
              </small>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
