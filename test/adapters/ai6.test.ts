import * as sdk from "ai6";
import { MockLanguageModelV3 } from "ai6/test";
import { vi } from "vitest";
import { aiSuite } from "./ai-suite.js";

// The adapter then imports the version that such an application has.
vi.mock("ai", () => import("ai6"));

aiSuite(6, sdk, MockLanguageModelV3);
