const LEVELS = [
  ["?"],
  ["||", "or"],
  ["&&", "and"],
  ["not"],
  ["==", "!=", "<", "<=", ">", ">=", "in", "not in", "chain", "isNull"],
  ["+", "-"],
  ["*", "/", "%"],
  ["!", "negate"],
];
const RELATION = 4;
const MEMBER = LEVELS.length;
const FUNCTIONS = new Set(
  "abs round min max int double string bool timestamp duration size sum unique under has strings.quote".split(
    " ",
  ),
);

function levelOf([kind, , spelling]) {
  if (kind === "literal" && spelling.startsWith("-")) return MEMBER - 1;
  const level = LEVELS.findIndex((kinds) => kinds.includes(kind));
  return level < 0 ? MEMBER : level;
}

/** With no more parentheses than the documented precedence needs, so that it is tested too. */
export function print(tree, least = 0) {
  const text = spell(tree, levelOf(tree));
  return levelOf(tree) < least ? `(${text})` : text;
}

const commas = (trees) => trees.map((tree) => print(tree)).join(", ");

function spell([kind, ...parts], level) {
  const [a, b, c, d, e] = parts;
  switch (kind) {
    case "literal":
      return b;
    case "name":
      return a;
    case "field":
      return `${print(a, MEMBER)}.${b}`;
    case "index":
      return `${print(a, MEMBER)}[${print(b)}]`;
    case "list":
      return `[${commas(parts)}]`;
    case "object":
      return `{${parts.map(([key, part]) => `${JSON.stringify(key)}: ${print(part)}`).join(", ")}}`;
    case "?":
      return `${print(a, 1)} ? ${print(b, 1)} : ${print(c)}`;
    case "not":
      return `not ${print(a, level)}`;
    case "!":
      return `!${print(a, MEMBER)}`;
    case "negate":
      return `-${print(a, MEMBER)}`;
    case "chain":
      return [print(a, level + 1), b, print(c, level + 1), d, print(e, level + 1)].join(" ");
    case "isNull":
      return `${print(a, level + 1)} == null`;
    case "isUnique":
      return `unique(${print(a)})`;
    case "macro":
      return `${print(b, MEMBER)}.${a}(${c.join(", ")}, ${commas(parts.slice(3))})`;
  }
  if (level < MEMBER) {
    return `${print(a, level === RELATION ? level + 1 : level)} ${kind} ${print(b, level + 1)}`;
  }
  if (FUNCTIONS.has(kind)) return `${kind}(${commas(parts)})`;
  return `${print(a, MEMBER)}.${kind}(${commas(parts.slice(1))})`;
}
