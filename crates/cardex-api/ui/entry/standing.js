// The facts that say whether an entry can be relied on: its health, its signature and its origin.

import { entryApi, send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go } from "../lib/site.js";
import { sentence, spelled } from "../lib/words.js";
import { signatureMark, stateMark } from "../parts/marks.js";
import { button, time, toast, webLink } from "../parts/widgets.js";

const note = (/** @type {Child[]} */ ...content) => h("p", "hint", content);

/** @param {Entry} entry @param {Version} version @returns {[string, Child][]} */
export function standing(entry, { signature }) {
  const { health, origin } = entry;
  const unsigned = signature.uncovered.length > 0 && note(`It does not cover ${signature.uncovered.join(", ")}.`);
  const signed = [
    signature.signer && note(`By ${signature.signer}`),
    signature.reason && note(sentence(signature.reason)),
    unsigned,
  ];
  return [
    [
      "Health",
      health && [
        stateMark(health.state),
        note("Changed ", time(health.since)),
        health.reason && note(sentence(health.reason)),
      ],
    ],
    [
      "Signature",
      signature.state !== "unsigned"
        ? [signatureMark(signature.state), signed]
        : entry.artifactType === "AGENT_CARD" && "None",
    ],
    ["Origin", origin ? followed(entry, origin) : "Published directly"],
  ];
}

/** @param {Entry} entry @param {Origin} origin */
function followed(entry, origin) {
  const refresh = () => send("POST", `${entryApi(entry)}/refresh`).then(() => go(), toast);
  const trouble = origin.held ? `A change is held back: ${origin.held.cause}` : origin.error;
  return h(
    "div",
    "origin",
    origin.location ? webLink(origin.location) : spelled(origin.kind),
    h("div", "marks", stateMark(origin.state), origin.checkedOn && note(time(origin.checkedOn))),
    trouble && note(sentence(trouble)),
    origin.mayRefresh && button("Refresh now", refresh, "small"),
  );
}
