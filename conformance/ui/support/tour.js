// Each page of the showcase: its address, a text that shows it has loaded, and what to do there first.

import { press, sees } from "./browser.js";

const entry = (path) => `/entries/${path}`;

async function say(page, text, answer) {
  await page.getByLabel("Message", { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await sees(page, answer);
}

async function converse(page) {
  await say(page, "Good morning! Your order is on its way.", "2 events");
  await say(page, "German", "Completed");
  await page.locator(".answer strong").waitFor();
}

async function explain(page) {
  await page.getByLabel("Entry to call").fill("finance/receipts");
  await press(page, "Explain");
}

async function flaw(page) {
  const document = page.getByLabel("Document");
  await document.fill((await document.inputValue()).replace('"streaming": true', '"streaming": "yes"'));
}

async function jump(page) {
  await page.keyboard.press("Control+k");
  await page.getByLabel("Search entries and pages").fill("reply");
}

export const tour = ({ run }) => ({
  catalog: ["/", "Complaint desk"],
  "catalog-search": ["/?q=complaint&group=support", "Issue analyzer"],
  palette: ["/runs", "support/reply-writer", jump],
  agent: [entry("platform/translator"), "By platform-team"],
  use: [entry("platform/translator/use"), "message:send"],
  document: [entry("platform/translator/files"), "supportedInterfaces"],
  settings: [entry("platform/translator/settings"), "Save details"],
  versions: [entry("support/sentiment/versions"), "Who is affected"],
  activity: [entry("support/sentiment/activity"), "Its model is loading."],
  references: [entry("support/issue-analyzer/references"), "complaint-desk"],
  server: [entry("platform/orders"), "Pays an order back", (page) => page.getByText("2 parameters").click()],
  skill: [entry("finance/expense-report"), "Limit per day"],
  files: [entry("finance/expense-report/files?path=scripts/convert.py"), "Rates are passed in"],
  prompt: [
    entry("support/apology"),
    "about this: a late parcel",
    (page) => page.getByLabel("problem").fill("a late parcel"),
  ],
  schema: [entry("support/ticket"), "low, normal or high"],
  workflow: [entry("support/complaint-desk"), "Start a run"],
  runs: ["/runs", "My parcel is"],
  run: [`/runs/${run.id}`, "a replacement leaves tomorrow"],
  publish: ["/publish?example=agent", "with 1 warning", flaw],
  "publish-url": ["/publish?by=url", "Follow its changes"],
  "review-queue": ["/review", "finance/receipts@1.1.0"],
  review: ["/review?entry=finance/receipts@1.1.0", "Nothing breaks"],
  "playground-choice": ["/playground", "Translator"],
  playground: ["/playground?agent=platform/translator", "unterwegs", converse],
  sources: ["/admin/sources", "Synced"],
  source: ["/admin/sources", "Publishes as", (page) => page.locator("td a").click()],
  groups: ["/admin/groups", "Rules of the whole registry"],
  group: ["/admin/groups?group=finance", "Save grants"],
  keys: ["/admin/keys", "release-pipeline"],
  policies: ["/admin/policies", "Denied.", explain],
  quotas: ["/admin/quotas", "600 calls in 60 s"],
  "quota-editor": ["/admin/quotas", "Edit fair-share", (page) => press(page, "Edit")],
  inspection: ["/admin/inspection", "no-secrets"],
  credentials: ["/admin/credentials", "orders.example"],
  audit: ["/admin/audit?entry=support", "version.create"],
  calls: ["/admin/audit?calls=true", "SendMessage"],
  "sign-in": ["/sign-in", "Sign in to Cardex"],
});
