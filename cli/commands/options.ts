// Flags that several commands share.
import { InvalidArgumentError, Option } from "commander";
import { FORMATS } from "../print-diagnostics.js";

export const formatOption = new Option("--format <format>", "how to print diagnostics")
  .choices(FORMATS)
  .default("text");

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser((one, all: string[] = []) => [...all, one]);
}

export function nonNegative(text: string): number {
  if (!/^\d+(?:\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

export const sourceOption = repeatable(
  "--source <NAME=URL>",
  "where a Source is; give it once for each",
);

export const storeOption = new Option(
  "--store <URL>",
  "sqlite:PATH or postgres://… (default: .actionrail/store.db)",
);
