import type { Scenario } from "../scenario.js";
import { executeScenarios } from "./execute.js";
import { groundedScenarios } from "./grounded.js";
import { policyScenarios } from "./policy.js";

export const scenarios: Readonly<Record<string, Scenario>> = {
  ...policyScenarios,
  ...groundedScenarios,
  ...executeScenarios,
};
