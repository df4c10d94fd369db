import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findProgram } from "../support/servers/process.js";
import { sqlitePlace } from "../support/stores.js";
import { HOSTILE, MARKER, startAgent, startConsole } from "./running.js";

const executablePath = findProgram("chromium");

const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };

describe.skipIf(!executablePath)("in Chromium", () => {
  let browser;
  beforeAll(async () => void (browser = await chromium.launch({ executablePath })));
  afterAll(() => browser?.close());

  async function open(device) {
    const place = sqlitePlace();
    const [running, agent] = [await startConsole(place), await startAgent(place)];
    const page = await browser.newPage(device);
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (line) =>
        line.type() === "error" && !line.text().includes("401") && problems.push(line.text()),
    );
    page.on(
      "request",
      (sent) => sent.url().startsWith(running.origin) || problems.push(sent.url()),
    );
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    return { ...running, ...agent, page };
  }
  const ready = (page, name) => page.getByRole("button", { name, disabled: false });

  test("a card names the argument that holds the call, also if it is not exported", async () => {
    const { page, link, refund } = await open();
    await refund(500, { account: MARKER });
    await page.goto(link);
    const shown = await page.getByRole("article").locator(".arguments").innerText();
    expect(shown).toMatch(/^amount\s+500[^]*account\s+redacted$/);
  });

  test("a queue that is cut short says how many calls wait", async () => {
    const { page, link, refund } = await open();
    for (let i = 0; i < 203; i++) await refund(500 + i);
    await page.goto(link);
    await page.getByText("Showing 200 of 203 waiting calls.").waitFor();
  });

  test("a held call goes from the agent, through a named reviewer on a phone, to its effect", async () => {
    const { page, origin, tokens, refund, effects } = await open(PHONE);
    await page.goto(origin);
    await page
      .getByLabel("Token")
      .fill((await tokens("create", "Rita Ng", "--role", "reviewer")).stdout);
    await page.getByRole("button", { name: "Sign in" }).tap();
    await page.getByText("Nothing is waiting").waitFor();

    const waiting = refund(500, { waitMs: 60_000 });
    expect(await page.getByRole("article").innerText()).toMatch(
      /refund 500 on redacted[^]*min left[^]*refund\/amount\/policy/,
    );
    await page.getByLabel("Note").fill("Photo seen");
    expect(effects).toEqual([]);
    await ready(page, "Approve").tap();
    expect([(await waiting).status, effects]).toEqual(["ran", [500]]);

    await page.getByRole("link", { name: "Activity" }).last().tap();
    await page.getByLabel("Filter by outcome").selectOption("allow");
    await page.getByRole("listitem").filter({ hasText: "Approved" }).getByRole("link").tap();
    await page.reload();
    expect(page.url()).toMatch(/\/activity\?outcome=allow&call=/);
    await page.getByRole("dialog").getByText("Rita Ng").waitFor();
    expect(await page.getByRole("dialog").innerText()).toMatch(
      /refund\/order_id\/check[^]*Photo seen/,
    );
  });

  test("the keyboard alone settles calls, and letters in a note settle none", async () => {
    const { page, link, refund, json } = await open();
    for (const amount of [300, 400]) await refund(amount);
    await page.goto(link);
    await ready(page, "Approve").last().waitFor();
    await page.keyboard.type("jjna rare jar\n");
    await page.keyboard.press("r");
    await page.getByText("Rejected: ").waitFor();
    await page.keyboard.type("ka");
    await page.getByText("Nothing is waiting").waitFor();
    expect((await json("/api/approvals")).settled).toMatchObject([
      { status: "approved", report: { args: { amount: 300 } }, note: null },
      { status: "rejected", report: { args: { amount: 400 } }, note: "a rare jar" },
    ]);
  });

  test("a model's text stays text, and hides nothing", async () => {
    const { page, link, refund } = await open();
    await refund(500, { memo: HOSTILE });
    await page.goto(link);
    const shown = await page.getByRole("article").innerText();
    expect(shown).toContain('<img src=x onerror="alert(1)"> <!channel> U+202Egnp.exeU+200BU+000A');
    expect(shown).not.toMatch(/[\u202e\u200b]/);
    expect(await page.locator("article img").count()).toBe(0);
  });

  test.each([
    ["wide and light", { colorScheme: "light" }],
    ["narrow and dark", { ...PHONE, colorScheme: "dark" }],
  ])("%s, every page is accessible and fits its screen", async (_, device) => {
    const { page, link, origin, refund } = await open(device);
    for (const amount of [20, -1, 500]) await refund(amount, { memo: "w".repeat(300) });
    await page.goto(link);
    for (const [path, part] of [
      ["/", ".held"],
      ["/activity", ".chart"],
      ["/coverage", ".tools"],
      ["/agents", "table"],
    ]) {
      await page.goto(origin + path);
      await page.locator(part).first().waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate("axe.run()");
      expect(
        violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${path} ${id} ${html}`)),
      ).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(
        page.viewportSize().width,
      );
    }
  });
});
