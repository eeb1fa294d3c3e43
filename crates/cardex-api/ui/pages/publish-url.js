// Registers an agent or an MCP server that runs, by its address.

import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { entryPage, go, path } from "../lib/site.js";
import { kindOf, sentence } from "../lib/words.js";
import { checkbox, field, form, input } from "../parts/forms.js";
import { button, failed, notice, toast } from "../parts/widgets.js";

export function addressForm() {
  const url = input({ type: "url", required: true, placeholder: "https://agent.example", "data-focus": true });
  const [group, id, follow] = [
    input({ placeholder: "default" }),
    input({ placeholder: "From its name" }),
    input({ checked: true }),
  ];
  const found = h("div", { class: "outcome", "aria-live": "polite" });

  /** @param {boolean} dryRun @returns {Promise<Published & {address: string, warnings: Problem[]}>} */
  const register = (dryRun) =>
    send("POST", path`api/v1/groups/${group.value.trim() || "default"}/registrations`, {
      url: url.value,
      id: id.value.trim() || undefined,
      once: !follow.checked,
      dryRun,
    });

  async function look() {
    if (!url.reportValidity()) return;
    fill(found, notice("plain", "Looking…"));
    try {
      const { artifactType, entry, address, warnings } = await register(true);
      const lines =
        warnings.length > 0 &&
        h(
          "ul",
          "",
          warnings.slice(0, 20).map((warning) => h("li", "", sentence(warning.message))),
        );
      const where = h("p", "muted", `${kindOf(artifactType).one}, found at ${address}`);
      fill(found, notice(lines ? "warn" : "good", "Ready to register as ", h("span", "mono", entry), where, lines));
    } catch (error) {
      fill(found, failed(error));
    }
  }

  async function run() {
    fill(found);
    const registered = await register(false);
    toast(`${registered.entry} is registered.`);
    go(entryPage(registered, "", { version: registered.version }));
  }

  const beside = [checkbox("Follow its changes", follow), button("Check first", look)];
  const hint =
    "An agent's base, endpoint or card, or the endpoint of an MCP server. The registry fetches it, not your browser.";
  return h(
    "div",
    "card settings",
    form(
      { submit: "Register", run, beside },
      field("Address", url, hint),
      h("div", "pair", field("Group", group), field("Id", id)),
      found,
    ),
  );
}
