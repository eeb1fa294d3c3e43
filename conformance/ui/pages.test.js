// Every page loads without errors, fits a phone, and has no serious fault of accessibility, with the corpus loaded.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { PHONE, WIDE, assertAccessible, assertFits, inTab, launch, sees, settled, visit } from "./support/browser.js";
import { ADMIN_KEY } from "./support/server.js";
import { startShowcase } from "./support/showcase.js";
import { tour } from "./support/tour.js";

const [browser, showcase] = await Promise.all([launch(), startShowcase()]);
const { cardex } = showcase;
await cardex.loadCorpus();
after(() => (showcase.stop(), browser.close()));

const PAGES = JSON.parse(readFileSync(new URL("../../crates/cardex-api/ui/pages.json", import.meta.url)));

/** Where the tour visits a page. */
function addressesOf({ path }) {
  const addresses = new Set(Object.values(tour(showcase)).map(([address]) => address));
  return [...addresses].filter((address) => new RegExp(`^${path.replace(/{\w+}/g, "[^/?]+")}([?]|$)`).test(address));
}

test("the tour leaves out no page", () => {
  assert.deepEqual(
    PAGES.filter((page) => !addressesOf(page).length),
    [],
  );
});

test("a page asks for none of the answers that came with it, and for all of them when it is shown again", () =>
  inTab(browser, cardex, { key: ADMIN_KEY }, async (page) => {
    const asked = new Set();
    page.on("request", (request) => asked.add(request.url().slice(cardex.url.length + 1)));
    for (const row of PAGES.filter(({ asks }) => asks)) {
      const [address] = addressesOf(row);
      asked.clear();
      await visit(page, address);
      const answered = Object.keys(JSON.parse(await page.locator("#boot").textContent()).answers);
      assert.equal(answered.length, row.asks.length, address);
      assert(!answered.some((one) => asked.has(one)), `${address} asked again`);
      await page.evaluate(() => dispatchEvent(new CustomEvent("cardex:go")));
      await settled(page);
      assert(
        answered.every((one) => asked.has(one)),
        `${address} got ${answered}, and asks ${[...asked]}`,
      );
    }
  }));

test("the checks notice a faulty page", () =>
  inTab(browser, cardex, {}, async (page) => {
    await visit(page, "/sign-in");
    await page.evaluate(() => (document.body.appendChild(document.createElement("button")).style.width = "200vw"));
    await assert.rejects(assertAccessible(page), ({ actual }) => actual[0].startsWith("button-name"));
    await assert.rejects(assertFits(page), /wider than the screen/);
  }));

test("each page, wide and light, then on a phone and dark", async (t) => {
  // The corpus is newer, so it fills the first page of each list.
  const stops = { ...tour(showcase), catalog: ["/", "Next"], "playground-choice": ["/playground", "agent-cards/"] };
  await inTab(browser, cardex, { key: ADMIN_KEY }, async (page) => {
    for (const [name, [address, text, prepare]] of Object.entries(stops)) {
      await t.test(name, async () => {
        await visit(page, address);
        await prepare?.(page);
        await sees(page, text);
        for (const [viewport, colorScheme] of [
          [WIDE, "light"],
          [PHONE, "dark"],
        ]) {
          await page.setViewportSize(viewport);
          await page.emulateMedia({ colorScheme });
          await assertFits(page);
          await assertAccessible(page);
        }
        await page.setViewportSize(WIDE);
      });
    }
  });
});

test("each entry of the corpus has a page that fits a phone", async () => {
  const { hits } = await cardex.get("/api/v1/search?limit=500");
  assert(hits.length > 160, `only ${hits.length} entries were published`);
  await inTab(browser, cardex, { key: ADMIN_KEY, viewport: PHONE }, async (page) => {
    await visit(page, "/");
    for (const [place, { entry, name, artifactId }] of hits.entries()) {
      // As by a link, without loading the shell again.
      await page.evaluate((detail) => dispatchEvent(new CustomEvent("cardex:go", { detail })), `entries/${entry}`);
      await settled(page);
      assert.equal(await page.locator(".crumbs span").textContent(), artifactId, name);
      await assertFits(page);
      if (place % 25 === 0) await assertAccessible(page);
    }
  });
});
