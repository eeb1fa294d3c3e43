// The runs of workflows, newest first.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, path, session, withQuery } from "../lib/site.js";
import { duration, spelled } from "../lib/words.js";
import { select } from "../parts/forms.js";
import { stateMark } from "../parts/marks.js";
import { empty, entryLink, linkButton, page, table, time } from "../parts/widgets.js";

const STATES = ["working", "input-required", "auth-required", "completed", "failed", "canceled"];

/** @param {Visit} visit */
export default async function runs({ query, signal }) {
  const filters = { workflow: query.get("workflow"), state: query.get("state") };
  /** @type {{runs: RunSummary[], next: string | null}} */
  const { runs, next } = await get("api/v1/runs", { ...filters, after: query.get("after") }, signal);
  const address = (/** @type {Parameters_} */ changed) => withQuery("runs", { ...filters, ...changed });
  const onchange = () => go(address({ state: state.value }));
  const state = select([["", "Any state"], ...STATES.map((name) => [name, spelled(name)])], filters.state, {
    "aria-label": "State",
    onchange,
  });
  const workflows = linkButton("Workflows", "./?type=WORKFLOW");
  const none = empty(
    "workflow",
    "There are no such runs",
    "A run starts from a workflow's page, from cardex run, or from any A2A client.",
  );
  return page(
    "Runs",
    filters.workflow
      ? ["Of ", entryLink(filters.workflow), "."]
      : session.may.administer
        ? "Every run of every workflow."
        : "Your runs of workflows.",
    [state, workflows],
    runs.length ? table(["Run", "State", "Workflow", "Started", "Took"], runs.map(row)) : h("div", "card", none),
    h(
      "div",
      "pager",
      query.has("after") && linkButton("Newest", address({})),
      next && linkButton("Older", address({ after: next })),
    ),
  );
}

/** @param {RunSummary} run */
function row(run) {
  return [
    h("a", { class: "link clip block", href: path`runs/${run.id}` }, run.preview || run.id),
    stateMark(run.state),
    run.name,
    [time(run.startedAt), run.caller && h("span", "muted", ` by ${run.caller}`)],
    run.endedAt && duration(run.endedAt - run.startedAt),
  ];
}
