// What a rule file says reaches the runtime unchanged, whatever form the module gives it.
import { expect, test } from "vitest";
import { checkOf, ruleSetOf } from "../support/rules.js";

test("a declared Source keeps its settings", async () => {
  const filter = { states: ["open", "paid"], archived: false, parent: null, limit: 5 };
  const crm = { adapter: "mcp", endpoint: "${env:CRM}", tool: "find", arguments: { filter } };
  expect((await ruleSetOf({ sources: { crm }, tools: {} })).sources).toEqual({ crm });
});

test.each([
  ["several lines", "SELECT 1 -- any\n  FROM orders\nWHERE id = %(value)s"],
  [
    "one long line",
    "SELECT 1 FROM orders LEFT JOIN refunds USING (id) WHERE id = %(value)s AND note = 'a  AND b' ORDER BY 1",
  ],
])("a query of %s is sent as written", async (_, query) => {
  const sent = [];
  const decide = await checkOf({ query }, (request) => (sent.push(request.query), []));
  await decide({ id: "x" });
  expect(sent).toEqual([query]);
});
