// What stands in for the catalog while it shows nothing.

import { h } from "../lib/dom.js";
import { session, signInPage } from "../lib/site.js";
import { codeBlock } from "../parts/code.js";
import { icon } from "../parts/icons.js";
import { empty, linkButton, page } from "../parts/widgets.js";

export function welcome() {
  if (!session.may.write) {
    const isStranger = session.guarded && !session.signedIn;
    const why = isStranger
      ? "Nothing in this registry is public. Sign in to see its entries."
      : "No entry is shown to you yet. An admin can give you a role, or a grant in a group.";
    const signIn = isStranger && linkButton("Sign in", signInPage(), "primary");
    return page("Catalog", null, null, h("div", "card", empty("lock", "Nothing to show", why, signIn)));
  }
  const server = session.address === "http://127.0.0.1:8080" ? "" : `export CARDEX_SERVER=${session.address}\n`;
  const start = server + (session.guarded ? "export CARDEX_TOKEN=YOUR_API_KEY\n" : "");
  const way = (
    /** @type {string} */ symbol,
    /** @type {string} */ title,
    /** @type {string} */ text,
    /** @type {Child} */ action,
  ) => h("div", "card way", h("span", "tile agent", icon(symbol)), h("h2", "", title), h("p", "muted", text), action);
  return page(
    "Add your first agent",
    "Once it is here, people and other agents can find it by what it does, and call it through one address.",
    null,
    h(
      "div",
      "ways",
      way(
        "globe",
        "It is running",
        "Give its address. Cardex finds its Agent Card, or an MCP server's tools, and follows its changes.",
        linkButton("Register by URL", "publish?by=url", "primary"),
      ),
      way(
        "file",
        "You have its card",
        "Paste or drop an Agent Card, a skill, a prompt or a schema. Problems show before anything is saved.",
        linkButton("Paste or drop a file", "publish"),
      ),
      way(
        "agent",
        "You are looking around",
        "Start from a small example card, and see what its page, its versions and its snippets look like.",
        linkButton("Start from an example", "publish?example=agent"),
      ),
    ),
    h(
      "section",
      "",
      h("div", "section-head", h("h2", "", "Or from a terminal")),
      codeBlock(`${start}cardex publish agent-card.json\ncardex publish https://agent.example`),
    ),
  );
}
