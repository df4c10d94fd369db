import { ActionRuntime } from "actionrail";
import { format } from "prettier";
import { expect, test } from "vitest";
import { generateModule } from "../../compiler/index.js";
import { check, moduleOf, ruleSetOf, verdict } from "../support/rules.js";
import { typeErrors } from "../support/type-check.js";
import { importModule } from "./load.js";

const words = `class await yield eval arguments undefined new type default rt call rules fault show
  sources options Context Promise Set Object decimal require exports __proto__ constructor toString
  hasOwnProperty then length _ _args a_b aB AB a_b2 __PURE__`.split(/\s+/);

const texts = [
  ...["class", "rt", "call", "context", "__proto__", "constructor", "toString", "a_b", "aB"],
  ...["args", "ctx", "value", "1e3", "a/b", "注文", "😀"],
  ...[`"'`, "`", "\\", "${x}", "*/ /*", "$&", "a\r\nb", "\0"],
  ...["a\u2028\u2029b", "\u202e\u2066\ufeff\u{e0041}!", "\udc00\ud800"],
  ...["@ts-ignore", "a\n@ts-expect-error", "a\n/ <reference path='x' />", "prettier-ignore"],
];

const quote = JSON.stringify;
const isPathStep = (text) => !/[{}]/.test(text);

/** One tool, with the text in every place that takes any text. */
function toolWith(text) {
  const lookup = { source: text, message: `<${text}>`, match: [{ column: text, value: text }] };
  const ground = {
    checks: [
      {
        use: text,
        match: [
          { column: text, ctx: text },
          { column: text, arg: text },
        ],
      },
      { ...lookup, source: `${text}!`, path: "/'`$/{args.id}", select: text },
    ],
  };
  const shown = isPathStep(text) ? `{args.${text}}` : "";
  return {
    check: { ...lookup, query: `SELECT $q$${text}$q$\nWHERE 1 = %(id)s` },
    definition: {
      name: text,
      inputSchema: {
        properties: {
          [text]: { enum: [text, "other"] },
          id: { type: "string" },
          box: { properties: { [text]: { type: "string" } } },
        },
      },
    },
    rules: {
      policy: text.isWellFormed()
        ? [`box[${quote(text)}] == {${quote(text)}: ctx[${quote(text)}]}[args[${quote(text)}]]`]
        : ["true"],
      args: { [text]: { ground } },
      write: {
        preview: `<${text.replace(/[{}]/g, "$&$&")}|${shown}>`,
        report_args: [`args.${text}`],
      },
    },
  };
}

async function bothForms(rules, files) {
  const source = await moduleOf(rules, files);
  expect(typeErrors({ "rules.ts": source })).toEqual([]);
  expect(await format(source, { parser: "typescript", printWidth: 100 })).toBe(source);
  expect(source.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u);
  return [(await importModule(source)).default, await ruleSetOf(rules, files)];
}

test("any text arrives as written, in every position", async () => {
  const tools = texts.map(toolWith);
  const byText = (part) => Object.fromEntries(texts.map((text, i) => [text, tools[i][part]]));
  const rules = { definitions: "tools.json", checks: byText("check"), tools: byText("rules") };
  const files = { "tools.json": tools.map(({ definition }) => definition) };

  for (const ruleSet of await bothForms(rules, files)) {
    let row, asked;
    const source = async (request) => (asked.push(request), [row]);
    const names = texts.flatMap((text) => [text, `${text}!`]);
    const sources = Object.fromEntries(names.map((name) => [name, source]));
    const rail = new ActionRuntime(ruleSet, { sources });
    for (const [i, text] of texts.entries()) {
      const own = { [text]: text };
      const args = { ...own, id: "7", box: own };
      [row, asked] = [own, []];
      const allowed = await rail.decide(text, args, own);
      expect(verdict(allowed), text).toBe("allow");
      expect(allowed.preview).toBe(`<${text}|${isPathStep(text) ? text : ""}>`);
      expect(allowed.report.args).toEqual(own);
      const { settings } = ruleSet.tools.find((tool) => tool.settings.name === text);
      expect(settings.sources).toEqual([text, `${text}!`]);
      expect(asked).toMatchObject([{ query: tools[i].check.query }, { path: "/'`$/7" }]);

      row = { [text]: "other" };
      const blocked = await rail.decide(text, args, own);
      expect(verdict(blocked), text).toBe("block: grounding_failed, grounding_failed");
      expect(blocked.modelMessage).toContain(`<${text}>`);
      expect((await rail.decide(text, { id: "7", box: {} }, {})).outcome).toBe("block");
    }
  }
});

test("any identifier can name a let or a macro variable", async () => {
  const entries = (value) => Object.fromEntries(words.map((word, i) => [word, value(word, i)]));
  const args = { n: {} };
  const tools = {
    lets: { args, let: entries((_, i) => `n + ${i}`), policy: words.map((w, i) => `${w} == ${i}`) },
    lookups: {
      args,
      let: entries((_, i) => ({ source: "db", query: `SELECT ${i}` })),
      policy: words.map((word, i) => `${word}[0].query == "SELECT ${i}" && n == 0`),
    },
    macros: {
      args,
      policy: words.map((word) => `[1].all(${word}, [2].all(x, ${word} + n + 1 in [x]))`),
    },
  };
  for (const ruleSet of await bothForms({ tools })) {
    const rail = new ActionRuntime(ruleSet, { sources: { db: async ({ query }) => [{ query }] } });
    for (const tool of Object.keys(tools)) {
      expect(verdict(await rail.decide(tool, { n: 0 }, {}))).toBe("allow");
      const { reasons } = await rail.decide(tool, { n: 1 }, {});
      expect(reasons.map(({ code }) => code)).toEqual(words.map(() => "policy_failed"));
    }
  }
});

test("empty text can name a tool, an argument and an option", async () => {
  const rules = { definitions: "tools.json", tools: { "": { policy: 'args[""] == ctx[""]' } } };
  const files = {
    "tools.json": [{ name: "", parameters: { properties: { "": { enum: [""] } } } }],
  };
  for (const ruleSet of await bothForms(rules, files)) {
    const rail = new ActionRuntime(ruleSet);
    expect(verdict(await rail.decide("", { "": "" }, { "": "" }))).toBe("allow");
    expect(verdict(await rail.decide("", { "": "" }, { "": "a" }))).toBe("hold: policy_failed");
  }
});

test("a file's name stays inside the first line", async () => {
  const { ir } = check({ tools: {} });
  const rest = async (name) => (await generateModule(ir, name)).replace(/.*/, "");
  expect(await rest("a\nthrow 1\r2\u20283*\\.yaml")).toBe(await rest("a.yaml"));
});

// esbuild, Rollup and Terser drop a call after a comment that has this mark anywhere in it.
test("a quoted rule cannot mark its check as free of effects", async () => {
  const match = [{ column: "a", value: "#__PURE__ @__PURE__" }];
  const ground = { checks: [{ source: "db", match }] };
  const source = await moduleOf({ tools: { t: { args: { id: { ground } } } } });
  expect(source).toMatch(/\/\/.*PURE/);
  expect(source).not.toMatch(/\/\/.*[#@]__PURE__/);
});
