// Times the pages of a registry that is running, for `cargo xtask bench ui`: `npm run measure -- URL RUNS`.
//
// A time runs from the start of the navigation until the page's content is in the document and laid out.
// "Whole" also waits for the catalog's counts. "By a link" comes from another page of the UI. Each figure is a median.

import assert from "node:assert/strict";

import { WIDE, launch } from "./support/browser.js";

const [url, runs] = process.argv.slice(2);
const { count, hits } = await (await fetch(`${url}/api/v1/search?limit=1`)).json();
const [{ groupId, artifactId, name }] = hits;
const entry = `/entries/${groupId}/${artifactId}`;
const PAGES = {
  Catalog: ["/", "entries"],
  "Catalog, searched": [`/?${new URLSearchParams({ q: name })}`, artifactId],
  "Catalog, filtered": [`/?group=${groupId}&type=AGENT_CARD`, artifactId],
  Entry: [entry, "Interfaces"],
  Versions: [`${entry}/versions`, "Latest"],
  Document: [`${entry}/files`, "skills"],
  Playground: ["/playground", artifactId],
  Publish: ["/publish", "Choose a file"],
  Groups: ["/admin/groups", "Created"],
  Audit: ["/admin/audit", ".create"],
};

/** Runs in the page, before its own scripts. */
function stopwatch() {
  let ready;
  window.times = new Promise((resolve) => {
    new MutationObserver(() => {
      if (!document.querySelector("main[aria-busy=false]")) return;
      document.body.getBoundingClientRect();
      ready ??= performance.now();
      if (!document.querySelector("[aria-busy=true]")) resolve({ ready, whole: performance.now() });
    }).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
  });
}

async function load(page, address, text) {
  // What the last load left to paint is not this one's.
  await page.waitForTimeout(200);
  await page.goto(url + address);
  const times = await page.evaluate(() => window.times);
  assert((await page.locator("main").innerText()).includes(text), `${address} does not show "${text}"`);
  const sizes = await page.evaluate(() => performance.getEntries().map((entry) => entry.transferSize ?? 0));
  return { ...times, bytes: sizes.reduce((sum, size) => sum + size) };
}

/** Runs in the page. */
async function byLink(address) {
  const follow = (detail) =>
    new Promise((resolve) => {
      const began = performance.now();
      const watcher = new MutationObserver(() => {
        if (document.querySelector("main").ariaBusy === "true") return;
        watcher.disconnect();
        document.body.getBoundingClientRect();
        resolve({ ready: performance.now() - began });
      });
      watcher.observe(document.querySelector("main"), { attributeFilter: ["aria-busy"] });
      dispatchEvent(new CustomEvent("cardex:go", { detail }));
    });
  await follow("/admin/quotas");
  await new Promise((resolve) => setTimeout(resolve, 200));
  return follow(address);
}

const median = (samples, name) => samples.map((sample) => sample[name]).sort((a, b) => a - b)[samples.length >> 1];
const browser = await launch();
console.log(
  `| With ${count} entries | By a link, ms | Loaded, ms | Whole, ms | Loaded with an empty cache, ms | KB with an empty cache |`,
);
console.log("|---|---|---|---|---|---|");
for (const [title, [address, text]] of Object.entries(PAGES)) {
  const page = await browser.newPage({ viewport: WIDE });
  await page.addInitScript(stopwatch);
  const devtools = await page.context().newCDPSession(page);
  // The first load also starts a process, and reads the fonts.
  await load(page, address, text);
  const [linked, cached, empty] = [[], [], []];
  while (linked.length < runs) linked.push(await page.evaluate(byLink, address));
  while (cached.length < runs) cached.push(await load(page, address, text));
  await devtools.send("Network.enable");
  await devtools.send("Network.setCacheDisabled", { cacheDisabled: true });
  while (empty.length < runs) empty.push(await load(page, address, text));
  const figures = [
    median(linked, "ready"),
    median(cached, "ready"),
    median(cached, "whole"),
    median(empty, "ready"),
    median(empty, "bytes") / 1000,
  ];
  console.log(`| ${title} | ${figures.map(Math.round).join(" | ")} |`);
  await page.close();
}
const [page, floor] = [await browser.newPage({ viewport: WIDE }), []];
while (floor.length < runs) {
  await page.waitForTimeout(200);
  await page.goto(`${url}/health/live`);
  floor.push(await page.evaluate(() => performance.getEntriesByType("navigation")[0].toJSON()));
}
console.log(`\nThis browser takes ${Math.round(median(floor, "domInteractive"))} ms to load a document of 15 bytes.`);
await browser.close();
