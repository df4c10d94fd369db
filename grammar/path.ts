/** A step of a path such as `flights[].date` or `item_ids[index]`. */
export type Step =
  | { readonly kind: "field"; readonly name: string }
  | { readonly kind: "each" }
  | { readonly kind: "at"; readonly index: number | "index" };

export type Path = readonly [root: Step & { kind: "field" }, ...steps: Step[]];

const MAX_STEPS = 32;
const STEP = /(?:^|(?<!^)\.)([^.[\]]+)|\[(|index|\d{1,9})\]/gy;

export function parsePath(text: string): Path | undefined {
  const matches = [...text.matchAll(STEP)];
  if (matches.length > MAX_STEPS || matches.map(([step]) => step).join("") !== text)
    return undefined;
  const [root, ...steps] = matches.map(([, name, index]): Step => {
    if (name !== undefined) return { kind: "field", name };
    return index
      ? { kind: "at", index: index === "index" ? index : Number(index) }
      : { kind: "each" };
  });
  return root?.kind === "field" ? [root, ...steps] : undefined;
}

export function pathText(steps: readonly Step[]): string {
  const spell = (step: Step, i: number): string => {
    if (step.kind === "field") return i === 0 ? step.name : `.${step.name}`;
    return step.kind === "each" ? "[]" : `[${step.index}]`;
  };
  return steps.map(spell).join("");
}
