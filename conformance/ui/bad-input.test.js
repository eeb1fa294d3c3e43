// What others wrote stays text, and a request that fails loses nothing.

import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import { startAgents } from "./support/agents.js";
import { PHONE, assertFits, follow, inTab, launch, press, sees, visit } from "./support/browser.js";
import { V3, startCardex } from "./support/server.js";

const [browser, cardex, agents] = await Promise.all([launch(), startCardex(), startAgents()]);
after(() => (cardex.stop(), agents.stop(), browser.close()));

const MARKUP = `<img src="${agents.url}/pixel" onerror="alert(1)"><script>alert(2)</script>`;
const MARKDOWN = `${MARKUP}\n\n[script](javascript:alert(3)) [data](data:text/html,x) ![picture](${agents.url}/pixel) [web](https://docs.example)`;

const flow = (name, walk, options = {}) => test(name, () => inTab(browser, cardex, options, walk));

async function assertInert(page) {
  await sees(page.locator("main"), "<script>alert(2)</script>");
  assert.equal(await page.locator("main :is(img, script, iframe, object, embed, style, [onerror])").count(), 0);
  const links = await page.locator("main a").evaluateAll((all) => all.map((link) => link.href));
  assert.deepEqual(
    links.filter((href) => !/^https?:/.test(href)),
    [],
  );
  await assertFits(page);
}

flow(
  "a hostile card, skill and reply stay text",
  async (page) => {
    const skills = [[MARKUP, MARKDOWN, [MARKUP, "x".repeat(300)], MARKUP]];
    const links = {
      iconUrl: `${agents.url}/pixel`,
      documentationUrl: "javascript:alert(4)",
      provider: { organization: MARKUP, url: "javascript:alert(5)" },
    };
    for (const version of ["1", "2"]) {
      await cardex.publish(
        "odd/card",
        agents.card("odd", MARKUP, MARKDOWN + version, skills, { ...links, version }),
        `label=${encodeURIComponent(MARKUP)}`,
      );
    }
    await cardex.publish("odd/skill", `---\nname: skill\ndescription: Odd.\n---\n${MARKDOWN}`, "type=AGENT_SKILL");
    for (const address of [
      "",
      "entries/odd/card/files",
      "entries/odd/card/versions",
      "entries/odd/skill",
      "entries/odd/skill/files",
      "entries/odd/card",
    ]) {
      await visit(page, `/${address}`);
      await assertInert(page);
    }
    assert.deepEqual(await page.locator(".about a").allTextContents(), ["picture", "web"]);
    await follow(page, "Try it");
    await page.getByLabel("Message", { exact: true }).fill(MARKDOWN);
    await press(page, "Send");
    await page.locator(".answer a", { hasText: "web" }).waitFor();
    await assertInert(page);
  },
  { viewport: PHONE },
);

flow("a card whose members have the wrong types still has its pages", async (page) => {
  const wrong = {
    name: 7,
    description: [],
    skills: [null, "bare", { id: {}, examples: [{}] }],
    securitySchemes: { a: null, b: { type: [] } },
    provider: "x",
    authentication: 1,
    tools: [0],
  };
  await cardex.publish("odd/wrong", wrong, "type=AGENT_CARD");
  for (const tab of ["", "/use", "/references", "/activity"]) {
    await visit(page, `/entries/odd/wrong${tab}`);
    await page.getByRole("navigation", { name: "This entry" }).waitFor();
  }
});

flow("an id with odd characters has a page, and its snippet runs nothing else", async (page) => {
  const [id, example] = ["a/b c?#'$(touch ran)", "It's $(touch ran) `touch ran`"];
  const card = agents.card("quoted", "Quoted", "Odd.", [["echo", "Repeats.", ["test"], example]]);
  await cardex.send("POST", `/api/v1/groups/odd/entries?id=${encodeURIComponent(id)}`, card);
  await visit(page, "/?q=Quoted");
  await follow(page, "Quoted");
  await follow(page, "Use");
  await page.reload();
  const command = await page.locator("pre").first().textContent();
  const { stdout } = await promisify(exec)(command, { cwd: cardex.folder, env: { PATH: process.env.PATH } });
  assert.equal(JSON.parse(stdout).message.parts[0].text, example);
  assert(!existsSync(join(cardex.folder, "ran")));
});

flow("a group that is named like an option is no option in a snippet", async (page) => {
  const [group, example] = [encodeURIComponent("--file=.."), "Say this"];
  const card = agents.card("dashed", "Dashed", "Odd.", [["echo", "Repeats.", ["test"], example]]);
  await cardex.send("POST", `/api/v1/groups/${group}/entries?id=dashed`, card);
  await visit(page, `/entries/${group}/dashed/use`);
  await page.getByRole("button", { name: "cardex", exact: true }).first().click();
  const command = await page.locator("pre").first().textContent();
  const env = { PATH: `${dirname(process.env.CONFORMANCE_BINARY)}:${process.env.PATH}` };
  const { stdout } = await promisify(exec)(command, { cwd: cardex.folder, env });
  assert.equal(stdout.trim(), example);
});

flow("a stored SVG is downloaded, and never shown", async (page) => {
  const content = {
    content: '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>',
    contentType: "image/svg+xml",
  };
  await cardex.send("POST", `${V3}/groups/odd/artifacts`, {
    artifactId: "picture",
    artifactType: "XML",
    firstVersion: { content },
  });
  await visit(page, "/entries/odd/picture/files");
  const open = page.evaluate(
    (address) => location.assign(address),
    `${V3}/groups/odd/artifacts/picture/versions/1/content`,
  );
  await Promise.all([page.waitForEvent("download"), open]);
  await sees(page, "<script>alert(1)</script>");
});

flow(
  "a refusal names its cause, and keeps what was typed",
  async (page) => {
    await visit(page, "/publish");
    await page.getByLabel("Document").fill('{"name": "Cut off');
    await press(page, "Publish");
    await page.getByRole("alert").waitFor();
    assert.equal(await page.getByLabel("Document").inputValue(), '{"name": "Cut off');

    await visit(page, "/admin/policies");
    await press(page, "New policy");
    await page.getByLabel("Id", { exact: true }).fill("typo");
    await page.getByLabel("Condition").fill('caler.name == "x"');
    await press(page, "Save");
    await sees(page.getByRole("alert"), "line 1, column 1");
    assert.equal(await page.getByLabel("Condition").inputValue(), 'caler.name == "x"');

    await cardex.publish(
      "odd/failing",
      agents.card("failing", "Failing", "It fails.", [["echo", "Repeats.", ["test"]]]),
    );
    await visit(page, "/playground?agent=odd/failing&message=Fail");
    await press(page, "Send");
    await sees(page.getByRole("alert"), "odd/failing");
    assert.equal(await page.getByLabel("Message", { exact: true }).inputValue(), "Fail");

    await visit(page, "/entries/odd/absent");
    await sees(page, "Nothing is here");
  },
  { refusals: [400, 404] },
);

flow(
  "a lost connection keeps what was typed, and trying again works",
  async (page) => {
    await visit(page, "/admin/groups");
    await press(page, "New group");
    await page.getByLabel("Id", { exact: true }).fill("patient");
    await page.context().setOffline(true);
    await press(page, "Create the group");
    await sees(page, "The registry cannot be reached.");
    await page.context().setOffline(false);
    await press(page, "Create the group");
    await page.getByRole("heading", { name: "patient" }).waitFor();
  },
  { refusals: ["net::ERR_INTERNET_DISCONNECTED"] },
);
