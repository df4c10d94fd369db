import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { RuleSet } from "actionrail";

export type Settings = Readonly<Record<string, string>>;

/** Decides a batch of calls, checks every answer, and gives the nanoseconds for each. */
export type Round = () => number | Measured | Promise<number>;

export interface Measured {
  readonly nanos: number;
  readonly megabytes?: number;
}

export interface Scenario {
  readonly about: string;
  readonly rounds?: number;
  /** Runs once, in the parent. `settings` reach every contender. */
  prepare(): Promise<{ settings: Settings; stop?: (() => Promise<void>) | undefined }>;
  /** ActionRail comes first. */
  readonly contenders: Readonly<Record<string, (settings: Settings) => Round | Promise<Round>>>;
}

export const work = fileURLToPath(new URL(".work/", import.meta.url));

export const command = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

/** Compiles with the built command, and gives the module's URL. */
export function compileRules(name: string, rules: object): string {
  writeFileSync(`${work}${name}.yaml`, JSON.stringify(rules));
  execFileSync(process.execPath, [command, "compile", `${name}.yaml`, "--out", "."], {
    cwd: work,
    stdio: "pipe",
  });
  return pathToFileURL(`${work}${name}.ts`).href;
}

export async function importRules({ module = "" }: Settings): Promise<RuleSet> {
  return ((await import(module)) as { default: RuleSet }).default;
}

/** The peers are a package of their own, which the type check of this one does not install. */
export async function importPeer<Peer>(name: string): Promise<Peer> {
  return ((await import(`./peers/${name}.ts`)) as { default: Peer }).default;
}

/** Whole numbers below `limit`, the same in every process. */
export function seededRandom(): (limit: number) => number {
  let state = 1;
  return (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
}
