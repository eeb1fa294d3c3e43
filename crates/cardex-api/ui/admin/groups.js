// Groups, with who holds a role in each, and the rules of each and of the whole registry.

import { V3, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, offsetIn, path, session, withQuery } from "../lib/site.js";
import { ROLES } from "../lib/words.js";
import { ask, checkbox, field, form, input, rowsEditor, select } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { rulesForm } from "../parts/rules.js";
import { button, empty, linkButton, notice, page, pager, section, table, time, toast } from "../parts/widgets.js";

const PAGE_LENGTH = 20;
const HOLDERS = [
  ["users", "User or key"],
  ["teams", "Team"],
];

const groupPage = (/** @type {string} */ group) => withQuery("admin/groups", { group });

/** @param {Visit} visit */
export default function groups(visit) {
  const group = visit.query.get("group");
  return group ? oneGroup(group, visit.signal) : allGroups(visit);
}

/** @param {Visit} visit */
async function allGroups({ query, signal }) {
  const offset = offsetIn(query);
  /** @type {[{count: number, groups: {groupId: string, description?: string, owner: string, createdOn: string}[]}, Record<string, string> | false]} */
  const [{ count, groups }, rules] = await Promise.all([
    get(`${V3}/groups`, { offset, limit: PAGE_LENGTH, orderby: "groupId" }, signal),
    session.may.administer && rulesAt(`${V3}/admin/rules`, signal),
  ]);
  const rows = groups.map(({ groupId, description, owner, createdOn }) => [
    [h("a", { class: "link mono", href: groupPage(groupId) }, groupId), description && h("p", "muted", description)],
    owner || h("span", "muted", "Nobody"),
    time(createdOn),
    linkButton("Entries", withQuery("./", { group: groupId }), "small"),
  ]);
  const none = empty(
    "people",
    "There are no groups",
    "A group holds a team's entries, under its own grants and rules.",
  );
  return page(
    "Groups",
    "Grants and rules are set for each group.",
    button([icon("plus"), "New group"], create, "primary"),
    h(
      "div",
      "sections",
      h(
        "div",
        "stack",
        rows.length ? table(["Group", "Owner", "Created", ""], rows) : h("div", "card", none),
        pager(count, offset, PAGE_LENGTH, (offset) => withQuery("admin/groups", { offset })),
      ),
      rules && section("Rules of the whole registry", null, rulesForm(`${V3}/admin/rules`, rules)),
    ),
  );
}

/** @param {string} group @param {AbortSignal} signal */
async function oneGroup(group, signal) {
  const [rulesApi, grantsApi] = [V3 + path`/groups/${group}/rules`, path`api/v1/groups/${group}/grants`];
  const unlessRefused = (/** @type {any} */ error) => (error.status === 403 ? null : Promise.reject(error));
  const requirementsApi = path`api/v1/groups/${group}/requirements`;
  const [rules, inherited, requirements, grants] = await Promise.all([
    rulesAt(rulesApi, signal),
    rulesAt(`${V3}/admin/rules`, signal),
    get(requirementsApi, {}, signal),
    get(grantsApi, {}, signal).catch(unlessRefused),
  ]);
  return page(
    group,
    h("a", { class: "link", href: "admin/groups" }, "All groups"),
    linkButton("Entries", withQuery("./", { group })),
    h(
      "div",
      "sections settings",
      section(
        "Grants",
        null,
        grants
          ? grantsForm(grantsApi, grants)
          : notice("info", "Only the group's owner and its admins see its grants."),
      ),
      section("Before a version is served", null, requirementsForm(requirementsApi, requirements)),
      section("Rules", null, rulesForm(rulesApi, rules, inherited)),
    ),
  );
}

/** @param {string} address @param {Record<string, Record<string, string>>} grants */
function grantsForm(address, grants) {
  const held = HOLDERS.flatMap(([kind]) => Object.entries(grants[kind]).map((grant) => [kind, ...grant]));
  const editor = rowsEditor("grant", held, ([kind, name, role]) => [
    select(HOLDERS, kind, { "aria-label": "Kind of holder" }),
    input({ value: name, required: true, placeholder: "Name", "aria-label": "Name of the holder" }),
    select(ROLES, role, { "aria-label": "Role" }),
  ]);
  const of = (/** @type {string} */ wanted) =>
    Object.fromEntries(editor.values().flatMap(([kind, name, role]) => (kind === wanted ? [[name.trim(), role]] : [])));
  const run = () =>
    send("PUT", address, { users: of("users"), teams: of("teams") }).then(() => toast("The grants are saved."));
  const help = h("p", "muted", "A grant gives a role in this group only. A team is a group at the identity provider.");
  return h("div", "card", form({ submit: "Save grants", run }, help, editor.element));
}

/** @param {string} address @param {{approval: boolean, signature: boolean}} required */
function requirementsForm(address, required) {
  const [approval, signature] = [input({ checked: required.approval }), input({ checked: required.signature })];
  const run = () =>
    send("PUT", address, { approval: approval.checked, signature: signature.checked }).then(() =>
      toast("The requirements are saved."),
    );
  const boxes = [
    checkbox("Someone other than its author approves it", approval),
    checkbox("An Agent Card is signed by a trusted signer", signature),
  ];
  return h("div", "card", form({ submit: "Save requirements", run }, boxes));
}

/** @param {string} address @param {AbortSignal} signal @returns {Promise<Record<string, string>>} */
async function rulesAt(address, signal) {
  const level = async (/** @type {string} */ rule) => [
    rule.toLowerCase(),
    (await get(`${address}/${rule}`, {}, signal)).config,
  ];
  return Object.fromEntries(await Promise.all((await get(address, {}, signal)).map(level)));
}

function create() {
  const [id, description] = [input({ required: true, placeholder: "payments" }), input()];
  async function run() {
    await send("POST", `${V3}/groups`, { groupId: id.value.trim(), description: description.value || undefined });
    go(groupPage(id.value.trim()));
  }
  ask("New group", { submit: "Create the group", run }, field("Id", id), field("Description", description));
}
