// Rule files that grow in one direction. Each allows `passing` but not `failing`, at any size.

export const passing = { n: 1, s: "a", b: true, xs: [1] };
export const failing = { n: -1, s: "b", b: false, xs: [-1] };

export function times(count, part, separator = "") {
  return Array.from({ length: count }, (_, i) => part(i)).join(separator);
}

export function withPolicy(policy, more = {}) {
  const args = {
    n: { type: "number" },
    s: { type: "string" },
    b: { type: "boolean" },
    xs: { type: "list" },
  };
  return { tools: { t: { args, policy, ...more } } };
}

function nest(depth, open, core, close) {
  return open.repeat(depth) + core + close.repeat(depth);
}

function lets(count, value, order = (entries) => entries) {
  const entries = Array.from({ length: count }, (_, i) => [`v${i + 1}`, value(`v${i}`)]);
  return withPolicy(`v${count} > 0`, { let: Object.fromEntries(order([["v0", "n"], ...entries])) });
}

const half = (depth) => Math.floor(depth / 2);

/** Each takes a depth, which it exceeds by at most four levels. */
export const deep = {
  parentheses: (d) => withPolicy(nest(d, "(", "b", ")")),
  lists: (d) => withPolicy(`${nest(d, "[", "n", "]")} == ${nest(d, "[", "1", "]")}`),
  maps: (d) => withPolicy(`${nest(d, '{"k": ', "n", "}")} == ${nest(d, '{"k": ', "1", "}")}`),
  "maps with computed keys": (d) => withPolicy(`"a" in ${nest(d, "{s: ", "n", "}")}`),
  macros: (d) => withPolicy(nest(d, "xs.all(x, ", "x > 0", ")")),
  "macros over literals": (d) => withPolicy(nest(d, "[1].exists(x, ", "b", ")")),
  "macros after a guard": (d) => withPolicy(nest(half(d), "b && xs.all(x, ", "x > 0", ")")),
  "macros with two variables": (d) => withPolicy(nest(d, "xs.all(i, x, ", "x > i", ")")),
  "macros that map": (d) => withPolicy(`b && size(${nest(d, "xs.map(x, ", "x", ")")}) == 1`),
  "chained macros": (d) => withPolicy(`size(xs${".filter(x, x > 0)".repeat(d)}) == 1`),
  "chained maps": (d) => withPolicy(`size(xs${".map(x, x > 0, x)".repeat(d)}) == 1`),
  calls: (d) => withPolicy(`${nest(d, "round(", "n", ")")} > 0`),
  "calls with lists": (d) => withPolicy(`${nest(d, "max(0, ", "n", ")")} > 0`),
  "lists in calls": (d) => withPolicy(`${nest(half(d), "sum([", "n", "])")} > 0`),
  methods: (d) => withPolicy(`s${".trim()".repeat(d)} == "a"`),
  "native methods": (d) => withPolicy(nest(half(d), "s.contains(string(", "b", "))") + " || b"),
  "else branches": (d) => withPolicy(`${"n == 0 ? false : ".repeat(d)}b`),
  "then branches": (d) => withPolicy(nest(half(d), "b ? (", "true", ") : false")),
  conditions: (d) => withPolicy(nest(half(d), "(", "b", " ? true : false)")),
  "!": (d) => withPolicy(`${"!".repeat(2 * half(d))}b`),
  not: (d) => withPolicy(`${"not ".repeat(2 * half(d))}b`),
  "-": (d) => withPolicy(`${"-".repeat(2 * half(d))}n > 0`),
  "+ on numbers": (d) => withPolicy(`n${" + n".repeat(d)} > 0`),
  "+ on text": (d) => withPolicy(`(s${" + s".repeat(d)}).startsWith("a")`),
  "+ on lists": (d) => withPolicy(`1 in xs${" + xs".repeat(d)}`),
  "&& in ||": (d) => withPolicy(nest(Math.floor(d / 4), "b && (b || (", "b", "))")),
  "== on conditions": (d) => withPolicy(nest(half(d), "(", "b", " == true)")),
  "chains of comparisons": (d) => withPolicy(nest(half(d), "(", "b", " >= true >= true)")),
  fields: (d) => withPolicy(`b || ctx${".k".repeat(d)} == 1`),
  has: (d) => withPolicy(`b || has(ctx${".k".repeat(d)})`),
  indexes: (d) => withPolicy(`b || ctx.k${"[0]".repeat(d)} == 1`),
  "indexes in indexes": (d) => withPolicy(`${nest(d, "[0][", "0", "]")} < n`),
  lets: (d) => lets(d, (last) => last),
  "lets in reverse": (d) =>
    lets(
      d,
      (last) => last,
      (entries) => entries.reverse(),
    ),
  "lets read twice": (d) => lets(half(d), (last) => `${last} + ${last}`),
};

export const long = {
  "&&": (n) => withPolicy(times(n, (i) => `n > -${i}`, " && ")),
  "||": (n) => withPolicy(times(n, (i) => `n == ${i}`, " || ")),
  "<": (n) => withPolicy(`0 < n < ${times(n - 2, (i) => i + 2, " < ")}`),
};
