// Signing in by key, by form and at an OpenID provider, and out again.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { follow, inTab, launch, press, sees, visit } from "./support/browser.js";
import { ADMIN_KEY, greeting, startCardex } from "./support/server.js";

// It is the provider of the `access` suite, run with this folder's packages.
const script = readFileSync(new URL("../access/provider.js", import.meta.url), "utf8");
const provider = spawn(process.execPath, ["--input-type=module", "--eval", script], {
  cwd: import.meta.dirname,
  stdio: ["ignore", "pipe", "ignore"],
});
process.on("exit", () => provider.kill());
const [browser, issuer] = await Promise.all([launch(), greeting(provider, "issuer ")]);
const cardex = await startCardex({
  CARDEX_AUTH_ADMIN_KEY: ADMIN_KEY,
  CARDEX_AUTH_FORM: "true",
  CARDEX_AUTH_PLAIN_PASSWORDS: "true",
  QUARKUS_SECURITY_USERS_EMBEDDED_USERS_READER: "a long password",
  QUARKUS_SECURITY_USERS_EMBEDDED_ROLES_READER: "sr-readonly",
  CARDEX_AUTH_OIDC_ENABLED: "true",
  CARDEX_AUTH_OIDC_LOGIN: "true",
  CARDEX_AUTH_OIDC_URL: issuer,
  CARDEX_AUTH_OIDC_CLIENT_ID: "cardex",
  CARDEX_AUTH_OIDC_CLIENT_SECRET: "cardex secret",
});
await fetch(`${issuer}/control`, {
  method: "POST",
  body: JSON.stringify({ redirects: [`${cardex.url}/auth/oidc/callback`] }),
});
await cardex.publish("team/inside", { name: "Inside", skills: [] }, "type=AGENT_CARD");
await cardex.publish(
  "team/outside",
  { name: "Outside", skills: [] },
  "type=AGENT_CARD&label=apicurio.agent.visibility=public",
);
after(() => (provider.kill(), cardex.stop(), browser.close()));

const destinations = (page) =>
  page.getByRole("navigation", { name: "Pages", exact: true }).getByRole("link").allTextContents();

test("a stranger sees what is public, and a key leads back to the page that was asked for", () =>
  inTab(browser, cardex, { refusals: [401] }, async (page) => {
    await visit(page, "/");
    assert.deepEqual(await page.locator(".hit strong").allTextContents(), ["Outside"]);
    assert.deepEqual(await destinations(page), ["Catalog"]);
    await visit(page, "/entries/team/inside/versions");
    await press(page, "API key");
    await page.getByLabel("API key").fill(ADMIN_KEY);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "History" }).waitFor();
    assert.equal(await page.evaluate(() => document.cookie + localStorage.length + sessionStorage.length), "00");
    await press(page, "Sign out");
    await page.getByRole("link", { name: "Sign in" }).waitFor();
  }));

test("a wrong password keeps the name, and a reader is offered only what a reader may do", () =>
  inTab(browser, cardex, { refusals: [401, 403] }, async (page) => {
    await visit(page, "/auth/login");
    await page.getByLabel("Name").fill("reader");
    await page.getByLabel("Password", { exact: true }).fill("wrong");
    await press(page, "Sign in");
    await sees(page, "The name or the password is wrong.");
    await page.getByLabel("Password", { exact: true }).fill("a long password");
    await press(page, "Sign in");
    await page.getByRole("link", { name: "Inside" }).waitFor();
    assert.deepEqual(await destinations(page), ["Catalog", "Playground", "Runs"]);
    await follow(page, "Inside");
    assert.equal(await page.getByRole("link", { name: "Settings" }).count(), 0);
    await visit(page, "/admin/keys");
    await sees(page, "You have no access to this");
  }));

test("single sign-on goes through the provider and back", () =>
  inTab(browser, cardex, {}, async (page) => {
    // The provider's own pages ask for a font from the web.
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.fulfill({ body: "", contentType: "text/css" }),
    );
    await visit(page, "/?q=inside");
    await follow(page, "Sign in");
    await page.getByRole("link", { name: "Use single sign-on" }).click();
    await page.locator("[name=login]").fill("author");
    await page.locator("[name=password]").fill("any");
    await page.keyboard.press("Enter");
    await press(page, "Continue");
    await page.getByRole("link", { name: "Inside" }).waitFor();
    page.faults.length = 0;
    await sees(page, "A tester");
    await follow(page, "Publish");
    assert((await destinations(page)).includes("Review"));
  }));
