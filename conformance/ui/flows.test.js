// What people come to do, done as they would do it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { after, test } from "node:test";
import { promisify } from "node:util";

import { PHONE, follow, inTab, launch, press, sees, settled, visit } from "./support/browser.js";
import { ADMIN_KEY, V3, startCardex, until } from "./support/server.js";
import { COMPLAINT, startShowcase } from "./support/showcase.js";

const [browser, showcase] = await Promise.all([launch(), startShowcase()]);
const { cardex, agents } = showcase;
after(() => (showcase.stop(), browser.close()));

const flow = (name, walk, options = {}) =>
  test(name, () => inTab(browser, cardex, { key: ADMIN_KEY, ...options }, walk));
const hits = (page) => page.locator(".hit strong").allTextContents();
const query = (page) => Object.fromEntries(new URL(page.url()).searchParams);

test("an empty registry leads to a first agent", async (t) => {
  const empty = await startCardex();
  t.after(empty.stop);
  await inTab(browser, empty, {}, async (page) => {
    await visit(page, "/");
    await follow(page, "Start from an example");
    await sees(page, "default/greeter@1.0.0");
    await press(page, "Publish");
    await page.getByRole("heading", { name: "Greeter" }).waitFor();
    await follow(page, "Catalog");
    assert.deepEqual(await hits(page), ["Greeter"]);
  });
});

test("it works behind a proxy that puts it below a path", async (t) => {
  const proxy = createServer((incoming, outgoing) => {
    const [, path] = incoming.url.split(/^\/registry(?=\/)/);
    if (!path) return outgoing.writeHead(404).end();
    const onward = request(cardex.url + path, { method: incoming.method, headers: incoming.headers });
    incoming.pipe(onward).on("response", (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const url = `http://127.0.0.1:${proxy.address().port}/registry`;
  await inTab(browser, { url }, { extraHTTPHeaders: { "x-api-key": ADMIN_KEY } }, async (page) => {
    await visit(page, `${url}/entries/support/sentiment/versions`);
    await follow(page, "Catalog");
    await follow(page, "Apology");
    await sees(page, "Write a warm apology");
    assert.equal(page.url(), `${url}/entries/support/apology`);
  });
});

flow("search follows the keys, and the address holds its state", async (page) => {
  await visit(page, "/");
  await page.keyboard.type("transl");
  await sees(page, "1 entry");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Translator" }).waitFor();
  await page.goBack();
  assert.equal(await page.getByRole("searchbox").inputValue(), "transl");

  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: /^Agents/ }).click();
  await press(page, "Down");
  await sees(page, "1 entry");
  assert.deepEqual(query(page), { type: "AGENT_CARD", healthy: "false" });
  await page.reload();
  await settled(page);
  assert.deepEqual(await hits(page), ["Receipt reader"]);
  await page.goBack();
  await sees(page, "Reply writer");
  await press(page, "Signed");
  await sees(page, "1 entry");
  await sees(page.locator(".hit", { hasText: "Translator" }), "Signed");

  await page.keyboard.press("Control+k");
  await page.getByLabel("Search entries and pages").pressSequentially("apology");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Template" }).waitFor();
});

flow(
  "a phone has a menu, and the theme is kept",
  async (page) => {
    await visit(page, "/");
    await press(page, "Menu");
    await press(page, "Switch between light and dark");
    await follow(page, "API keys");
    assert(await page.getByRole("link", { name: "Audit" }).isHidden());
    await page.reload();
    await sees(page, "release-pipeline");
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");
  },
  { viewport: PHONE },
);

flow("a difference says what breaks, and for whom", async (page) => {
  await visit(page, "/entries/support/sentiment");
  await follow(page, "Versions");
  await sees(page.locator(".diff-break"), "'sarcasm' was removed");
  await sees(page.locator("del"), "Spots what is not meant");
  await sees(page.locator(".affected li", { hasText: "support/complaint-desk" }), "Follows the latest");
});

flow("the snippets for curl and for the JavaScript SDK call the agent", async (page) => {
  await visit(page, "/entries/support/sentiment/use");
  const options = { cwd: import.meta.dirname, env: { PATH: process.env.PATH, CARDEX_TOKEN: ADMIN_KEY } };
  for (const [name, program, ...flags] of [
    ["curl", "sh", "-c"],
    ["JavaScript", process.execPath, "--input-type=module", "--eval"],
  ]) {
    await press(page.getByRole("group", { name: "Call it" }), name);
    const { stdout } = await promisify(execFile)(
      program,
      [...flags, await page.locator("pre").first().textContent()],
      options,
    );
    assert.match(stdout, /frustrated/);
  }
});

flow("a prompt renders as one types, and names a bad value", async (page) => {
  await visit(page, "/entries/support/apology");
  await page.getByLabel("tone").selectOption("formal");
  await page.getByLabel("words").fill("3");
  await sees(page, /Write a formal apology[^]*at most 3 words/);
  assert.equal(await page.getByLabel("words").getAttribute("aria-invalid"), "true");
});

flow("problems show in place, and a dropped file is published", async (page) => {
  const card = JSON.stringify(
    agents.card("dropped", "Dropped", "It came as a file.", [["echo", "Repeats.", ["test"]]]),
    null,
    2,
  );
  await visit(page, "/publish");
  await page.getByLabel("Document").fill(card.replace('"streaming": false', '"streaming": 0'));
  await page.getByRole("button", { name: /^Line/ }).click();
  assert.match(await page.locator(".editor-lines .warn").textContent(), /"streaming": 0/);

  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "card.json"));
      return transfer;
    },
    [...Buffer.from(`\ufeff${card}`, "utf16le")],
  );
  await page.getByLabel("Document").dispatchEvent("drop", { dataTransfer });
  await sees(page, "It is JSON in UTF-16");
  assert.equal(await page.getByLabel("Document").inputValue(), card);
  await press(page, "Publish");
  await sees(page, "It came as a file.");

  await follow(page, "New version");
  await page.getByLabel("Document").fill(card.replace("1.0.0", "1.1.0"));
  await sees(page, "Ready to add the version");
  await press(page, "Publish");
  await sees(page, "default/dropped@1.1.0 is published");
});

flow("an agent is registered by its address, and its source is managed", async (page) => {
  agents.card("running", "Running", "It was found.", [["echo", "Repeats.", ["test"]]]);
  await visit(page, "/publish");
  await press(page, "By URL");
  await page.getByLabel("Address").fill(`${agents.url}/running`);
  await press(page, "Check first");
  await sees(page, "default/running@1.0.0");
  await press(page, "Register");
  await sees(page, "Synced");
  agents.card("running", "Running", "It has changed.", [["echo", "Repeats.", ["test"]]], { version: "1.0.1" });
  await visit(page, "/entries/default/running");
  await press(page, "Refresh now");
  await sees(page, "It has changed.");

  agents.card("followed", "Followed", "It has a source.", [["echo", "Repeats.", ["test"]]]);
  await follow(page, "Sources");
  await press(page, "New source");
  await page.getByLabel("Id", { exact: true }).fill("partner");
  await page.getByLabel("Location").fill(`${agents.url}/followed`);
  await press(page, "Save and sync");
  await sees(page, "default/followed@1.0.0");
  await press(page, "Remove");
  await press(page, "Stop following");
  await page.getByRole("heading", { name: "Sources" }).waitFor();
  assert(!(await cardex.get("/api/v1/sources")).sources.some(({ id }) => id === "partner"));
});

flow("labels, visibility, rules and state are edited, and an entry is deleted", async (page) => {
  await cardex.publish(
    "scratch/edited",
    agents.card("edited", "Edited", "To be changed.", [["echo", "Repeats.", ["test"]]]),
  );
  const stored = () => cardex.get("/api/v1/groups/scratch/entries/edited");
  await visit(page, "/entries/scratch/edited/settings");
  await press(page, "Add label");
  await page.keyboard.type("team");
  await page.getByLabel("Value of a label").fill("search");
  await page.getByLabel("Visibility").selectOption("private");
  await press(page, "Save details");
  await sees(page.locator(".marks"), "Private");
  await page.getByLabel("Compatibility").selectOption("BACKWARD");
  await press(page, "Save rules");
  await sees(page, "The rules are saved.");
  await page.getByLabel("State", { exact: true }).selectOption("DEPRECATED");
  await press(page, "Save state");
  await sees(page.locator(".marks"), "Deprecated");
  const { labels, rules, visibility } = await stored();
  assert.deepEqual([labels.team, rules, visibility], ["search", { compatibility: "BACKWARD" }, "private"]);
  await press(page, "Delete this entry");
  await press(page, "Delete");
  await sees(page, "scratch/edited is retired.");
  assert((await stored()).retired);
});

flow("a draft is approved, and another is rejected with a reason", async (page) => {
  await cardex.publish(
    "finance/risky",
    agents.card("risky", "Risky", "Unproven.", [["echo", "Repeats.", ["test"]]]),
    "",
    showcase.author,
  );
  await visit(page, "/entries/finance/risky/files");
  await sees(page, '"defaultInputModes"');
  await visit(page, "/review");
  await follow(page, "finance/receipts@1.1.0");
  await sees(page.locator("ins"), "Reads fuel receipts");
  await press(page, "Approve");
  await follow(page, "finance/risky@1.0.0");
  await press(page, "Reject");
  await page.getByLabel("Reason").fill("It has no owner.");
  await press(page.getByRole("dialog"), "Reject");
  await sees(page, "Nothing waits for review");
  await press(page, "Rejected");
  await sees(page, "It has no owner.");
  assert.equal((await cardex.get("/api/v1/groups/finance/entries/receipts")).latest, "1.1.0");
});

flow("the playground streams over several turns, shows the raw messages, and cancels", async (page) => {
  const say = async (text) => (await page.getByLabel("Message", { exact: true }).fill(text), press(page, "Send"));
  await visit(page, "/entries/platform/translator");
  await follow(page, "Good morning!");
  await press(page, "Send");
  await sees(page, "Input required");
  let release = agents.hold("translator");
  await say("German");
  await sees(page, "Guten Morgen!");
  assert.equal(await page.getByText("unterwegs").count(), 0);
  release();
  await sees(page.locator(".answer strong"), "unterwegs");
  await page.getByRole("button", { name: "Raw messages" }).last().click();
  await page.getByText("Reply 2").last().click();
  await sees(page.locator("pre"), '"artifactId": "translation"');

  await say("Again");
  await page.getByText("Input required").nth(1).waitFor();
  release = agents.hold("translator");
  await say("French");
  await page.getByText("Guten Morgen!").nth(2).waitFor();
  await press(page, "Stop");
  await sees(page, "Canceled");
  release();
  const sent = agents.calls
    .filter(({ name }) => name === "translator")
    .map(({ params }) => params.message?.contextId ?? params.id);
  assert(sent.length === 5 && sent[1] && sent[1] === sent[2], "the turns share one context");

  await visit(page, "/playground");
  await follow(page, "Talk to the registry");
  await say("translate a contract");
  await sees(page.locator(".answer"), "platform/translator");
});

flow("a run lights up step by step", async (page) => {
  const release = agents.hold("policy-finder");
  const step = (name) => page.getByRole("button", { name });
  await visit(page, "/entries/support/complaint-desk");
  await page.getByLabel("Message").fill(COMPLAINT);
  await press(page, "Start a run");
  await Promise.all([/^analysis Completed/, /^policy Working/, /^reply Pending/].map((name) => step(name).waitFor()));
  release();
  await step(/^reply Completed/).waitFor();
  await step(/^analysis/).click();
  await sees(page, `${COMPLAINT} The customer is frustrated.`);
  await sees(page, "Priority: high.");
});

flow("a run that asks is answered, and another is canceled", async (page) => {
  await cardex.publish(
    "platform/asking",
    "name: Asking\nsteps: [{id: words, agent: platform/translator}]",
    "type=WORKFLOW",
  );
  for (const [action, end] of [
    ["Answer", "unterwegs"],
    ["Cancel the run", "Canceled"],
  ]) {
    await visit(page, "/entries/platform/asking");
    await page.getByLabel("Message").fill("Good morning!");
    await press(page, "Start a run");
    await sees(page, "Into which language?");
    await page.getByLabel("Your answer").fill("German");
    await press(page, action);
    await sees(page, end);
  }
});

flow("a key is made and revoked, a grant is given, and the audit shows it", async (page) => {
  await visit(page, "/admin/keys");
  await press(page, "New key");
  await page.getByLabel("Name").fill("nightly");
  await press(page, "Create the key");
  const secret = await page.locator("dialog pre").textContent();
  assert.equal((await cardex.send("GET", `${V3}/users/me`, undefined, secret)).username, "nightly");
  await press(page, "Done");
  await press(page.getByRole("row", { name: "nightly" }), "Revoke");
  await press(page.getByRole("dialog"), "Revoke");
  await sees(page, "Revoked");

  await follow(page, "Groups");
  await follow(page, "support");
  await press(page, "Add grant");
  await page.getByLabel("Name of the holder").fill("night-shift");
  await press(page, "Save grants");
  await sees(page, "The grants are saved.");
  await follow(page, "Audit");
  await page.getByLabel("Group or entry").fill("support");
  await press(page, "Filter");
  await sees(page, "user:night-shift=reader");
});

flow("a policy is tried before it is saved, and the other controls are edited", async (page) => {
  const dialog = page.getByRole("dialog");
  await visit(page, "/admin/policies");
  await press(page, "New policy");
  await dialog.getByLabel("Id", { exact: true }).fill("no-guests");
  await dialog.getByLabel("Condition").fill('caller.name == "guest"');
  await dialog.getByText("Try it before saving").click();
  await dialog.getByLabel("Entry to call").fill("support/sentiment");
  for (const [caller, verdict] of [
    ["guest", "Denied."],
    ["member", "Allowed."],
  ]) {
    await dialog.getByLabel("Caller").fill(caller);
    await dialog.getByLabel("Role").selectOption("reader");
    await press(dialog, "Try this policy");
    await sees(dialog, verdict);
  }
  assert(!("no-guests" in (await cardex.get("/api/v1/policies"))));
  await press(dialog, "Save");
  await page.getByRole("row", { name: "no-guests" }).waitFor();

  for (const [title, path, label, value] of [
    ["Quotas", "quotas/fair-share", "At once", "77"],
    ["Inspection", "inspections/no-secrets", "Patterns", "iban"],
    ["Credentials", "credentials/orders", "Audience", "the-orders"],
  ]) {
    await follow(page, title);
    await press(page, "Edit");
    await dialog.getByLabel(label).fill(value);
    await press(dialog, "Save");
    await until(async () => JSON.stringify(await cardex.get(`/api/v1/${path}`)).includes(value));
  }
});
