import type { Scenario } from "../scenario.js";
import { adapterScenarios } from "./adapters.js";
import { commandScenarios } from "./commands.js";
import { executeScenarios } from "./execute.js";
import { groundedScenarios } from "./grounded.js";
import { policyScenarios } from "./policy.js";
import { retailScenario } from "./retail.js";

export const scenarios: Readonly<Record<string, Scenario>> = {
  ...policyScenarios,
  ...groundedScenarios,
  ...executeScenarios,
  ...adapterScenarios,
  ...commandScenarios,
  "wide-retail": retailScenario,
};
