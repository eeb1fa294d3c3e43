// Makes and revokes API keys.

import { get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, offsetIn, path, session, withQuery } from "../lib/site.js";
import { ROLES, capital } from "../lib/words.js";
import { codeBlock } from "../parts/code.js";
import { ask, confirm, field, input, items, modal, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { button, empty, notice, page, pager, status, table, tags, time } from "../parts/widgets.js";

const PAGE_LENGTH = 50;
const DAY_MILLISECONDS = 86_400_000;

/** @param {Visit} visit */
export default async function keys({ query, signal }) {
  /** @type {{keys: Key[]}} */
  const { keys } = await get("api/v1/keys", {}, signal);
  const offset = offsetIn(query);
  const none = empty(
    "key",
    "There are no keys",
    "A key signs in a script, a CI job or an agent, with a role of its own.",
  );
  return page(
    "API keys",
    "Only a key's hash is stored. Revoking one takes effect at once.",
    button([icon("plus"), "New key"], create, "primary"),
    !session.guarded && notice("info", "Authentication is off, so no key is asked for. auth.api_keys switches it on."),
    keys.length
      ? table(
          ["Name", "Role", "Groups", "State", "Created", "Expires", ""],
          keys.slice(offset, offset + PAGE_LENGTH).map(row),
        )
      : h("div", "card", none),
    pager(keys.length, offset, PAGE_LENGTH, (offset) => withQuery("admin/keys", { offset })),
  );
}

/** @param {Key} key */
function row(key) {
  const run = () => send("DELETE", path`api/v1/keys/${key.id}`).then(() => go());
  const revoke = () =>
    confirm(
      `Revoke the key of ${key.name}?`,
      "Whatever uses it is refused from now on. This cannot be undone.",
      "Revoke",
      run,
    );
  return [
    [h("strong", "", key.name), h("p", "mono muted", key.id)],
    capital(key.role ?? "by grants"),
    tags(key.groups) || "All",
    status(capital(key.state), key.state === "active" ? "good" : "plain"),
    time(key.createdOn),
    key.expiresOn ? time(key.expiresOn) : "Never",
    key.state === "active" && button("Revoke", revoke, "small risky"),
  ];
}

function create() {
  const name = input({ required: true, placeholder: "release-pipeline" });
  const role = select([...ROLES, ["", "Only its grants"]]);
  const days = select(
    [
      ["30", "In 30 days"],
      ["90", "In 90 days"],
      ["365", "In a year"],
      ["", "Never"],
    ],
    "90",
  );
  const groups = input({ placeholder: "All" });
  async function run() {
    const expiresOn = days.value ? new Date(Date.now() + Number(days.value) * DAY_MILLISECONDS) : null;
    reveal(
      await send("POST", "api/v1/keys", {
        name: name.value.trim(),
        role: role.value || null,
        groups: items(groups.value),
        expiresOn,
      }),
    );
    go();
  }
  ask(
    "New API key",
    { submit: "Create the key", run },
    field("Name", name, "Whom the key signs in. Grants and the audit go by it."),
    h("div", "pair", field("Role", role), field("Expires", days)),
    field("Limited to groups", groups, "Separated by commas."),
  );
}

/** @param {Key} key */
function reveal(key) {
  const dialog = modal(
    { "aria-label": "The new key", closedby: "closerequest" },
    h("h2", "", `The key of ${key.name}`),
    h(
      "div",
      "fields",
      notice("warn", "Copy it now. It is not shown again."),
      codeBlock(key.secret ?? "", { plain: true }),
    ),
    h(
      "div",
      "form-foot",
      button("Done", () => dialog.close(), "primary"),
    ),
  );
}
