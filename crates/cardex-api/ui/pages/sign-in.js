// Offers each way of signing in that is switched on. All of them end in a cookie that no script can read.

import { V3, request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { root, session, withQuery } from "../lib/site.js";
import { field, form, input } from "../parts/forms.js";
import { logo } from "../parts/frame.js";
import { button, linkButton, notice, switcher, toast } from "../parts/widgets.js";

/** @param {Visit} visit */
export default function signIn({ query }) {
  // After the root's own address, no path can lead to another site.
  const back = (query.get("return") ?? "").replace(/^\/+/, "");
  const proceed = () => location.assign(root.href + back);
  const submit = (/** @type {Record<string, string>} */ fields) =>
    request("auth/login", { method: "POST", body: new URLSearchParams(fields), redirect: "manual" }).then(proceed);

  const name = input({ autocomplete: "username", required: true, "data-focus": true });
  const password = input({ type: "password", autocomplete: "current-password", required: true });
  const key = input({ type: "password", required: true, "data-focus": true });
  const offered = session.signIn;
  /** @type {Record<string, HTMLElement>} */
  const forms = {};
  if (offered.form) {
    const run = () => submit({ username: name.value, password: password.value });
    forms["Password"] = form({ submit: "Sign in", run }, field("Name", name), field("Password", password));
  }
  if (offered.key) {
    const hint = "The first start prints an admin's key. An admin can make more.";
    forms["API key"] = form({ submit: "Sign in", run: () => submit({ key: key.value }) }, field("API key", key, hint));
  }
  const ways = Object.keys(forms);
  const shown = h("div", "", forms[ways[0]]);
  const provider = withQuery("auth/oidc/start", { return: `/${back}` });
  // A refusal makes the browser ask, and it then sends the answer with every request.
  const askBrowser = () => request(`${V3}/groups?limit=1`, {}).then(proceed, toast);
  const choices = [
    offered.provider && linkButton("Use single sign-on", provider, ways.length ? "" : "primary"),
    offered.basic && !offered.form && button("Use a name and password", askBrowser),
    ways.length > 1 && switcher("Sign in with", ways, (way) => fill(shown, forms[way])),
    ways.length > 0 && shown,
  ].filter(Boolean);
  const otherwise = session.guarded
    ? "This registry signs in no browsers itself. Its operator can switch on auth.api_keys, auth.form or auth.oidc.login."
    : "This registry is open, so there is nothing to sign in to.";
  return h(
    "div",
    "sign-in",
    logo(),
    h("h1", "", "Sign in to Cardex"),
    h("div", "card", choices.length ? choices : notice("info", otherwise)),
    h("a", { class: "link", href: "./" }, "Browse what is public"),
  );
}
