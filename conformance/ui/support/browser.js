// Chromium, kept to loopback, and the checks that every page has to pass.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const WIDE = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 780 };

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "install chromium, or name it in CHROMIUM");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args });
}

/** A tab of its own. `page.faults` gathers console errors, dialogs, and requests to anywhere but the registry. */
export async function openTab(browser, cardex, { key, ...options } = {}) {
  const context = await browser.newContext({
    baseURL: cardex.url,
    viewport: WIDE,
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(30_000);
  if (key) await context.request.post("/auth/login", { form: { key }, maxRedirects: 0 });
  const page = Object.assign(await context.newPage(), { faults: [] });
  page.on(
    "console",
    (message) => message.type() === "error" && page.faults.push(`${message.text()} ${message.location().url}`),
  );
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("dialog", (dialog) => (page.faults.push(`a dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on(
    "request",
    (request) => request.url().startsWith(`${cardex.url}/`) || page.faults.push(`a request to ${request.url()}`),
  );
  return page;
}

/** Runs a test in a tab, which must end without faults. `refusals` are the statuses that it provokes. */
export async function inTab(browser, cardex, { refusals = [], ...options }, walk) {
  const page = await openTab(browser, cardex, options);
  try {
    await walk(page);
    const isProvoked = (fault) =>
      fault.startsWith("Failed to load resource") && refusals.some((status) => fault.includes(` ${status} `));
    assert.deepEqual(
      page.faults.filter((fault) => !isProvoked(fault)),
      [],
    );
  } catch (error) {
    error.stack += `\nat ${page.url()}\n${page.faults.join("\n")}\n${(await page.locator("body").innerText()).slice(0, 2000)}`;
    throw error;
  } finally {
    await page.context().close();
  }
}

export async function settled(page) {
  await page.locator("main[aria-busy=false]:not(:has([aria-busy=true]))").waitFor();
}

export async function visit(page, address) {
  await page.goto(address);
  await settled(page);
}

/** Waits for a text to be on the screen. */
export const sees = (place, text) => place.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (place, name) => place.getByRole("button", { name, exact: true }).click();

export async function follow(page, name) {
  await page.getByRole("link", { name }).first().click();
  await settled(page);
}

export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"], preload: false }));
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 150)} ${node.failureSummary}`)),
    [],
    page.url(),
  );
}

export async function assertFits(page) {
  const over = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  assert(over <= 0, `${page.url()} is ${over}px wider than the screen`);
}
