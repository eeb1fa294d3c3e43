// A workflow's steps, and a form that starts a run.

import { entryApi, get, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { entryName, go, path, withQuery } from "../lib/site.js";
import { checkbox, field, form, input, textarea } from "../parts/forms.js";
import { stepGraph } from "../parts/steps.js";
import { entryLink, failed, linkButton, section, table, typeTile } from "../parts/widgets.js";

/** @param {Entry} entry @param {Version} version @param {AbortSignal} signal */
export async function workflow(entry, version, signal) {
  if (entry.retired) return null;
  /** @type {WorkflowGraph | Error} */
  const plan = await get(`${entryApi(entry)}/graph`, { version: version.id }, signal).catch((error) => error);
  if (plan instanceof Error) return failed(plan);
  const boxes = plan.steps.map(({ id, agent, find, when }) => ({
    id,
    needs: plan.edges.filter((edge) => edge.to === id).map((edge) => edge.from),
    kind: when ? "dashed" : "",
    element: h(
      "div",
      "node",
      typeTile("AGENT_CARD"),
      h("div", "", h("strong", "clip", id), h("span", "clip muted", agent ?? find)),
    ),
  }));
  const rows = plan.steps.map(({ id, description, agent, find, gather, prompt, when }) => [
    [h("strong", "", id), description && h("p", "muted", description)],
    [
      agent ? entryLink(agent) : `${gather ? "Every" : "An"} agent of ${find}`,
      prompt && h("div", "muted", "With ", entryLink(prompt)),
    ],
    when ? h("span", "mono", when) : h("span", "muted", "Always"),
  ]);
  const runs = linkButton("Past runs", withQuery("runs", { workflow: entryName(entry) }), "small");
  return [
    section("Steps", null, h("div", "stack", stepGraph(boxes), table(["Step", "Calls", "When"], rows))),
    entry.mayCall && section("Run it", runs, starter(`${entryName(entry)}@${version.id}`, version)),
  ];
}

/** @param {string} name @param {Version} version */
function starter(name, version) {
  const message = textarea({ required: true, placeholder: version.parts.flatMap((part) => part.examples)[0] });
  const asData = input();
  async function run() {
    const { id } = await send("POST", "api/v1/runs", {
      workflow: name,
      ...(asData.checked ? { data: JSON.parse(message.value) } : { text: message.value }),
    });
    go(path`runs/${id}`);
  }
  return h(
    "div",
    "card",
    form({ submit: "Start a run", run, beside: checkbox("Send as JSON data", asData) }, field("Message", message)),
  );
}
