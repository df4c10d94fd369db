import * as sdk from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { aiSuite } from "./ai-suite.js";

aiSuite(7, sdk, MockLanguageModelV4);
