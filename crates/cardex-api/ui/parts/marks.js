// The states of health, signatures, syncs and tasks, as words with a colour.

import { h } from "../lib/dom.js";
import { spelled } from "../lib/words.js";
import { icon } from "./icons.js";
import { status } from "./widgets.js";

/** Any other is plain. @type {Partial<Record<Tone, string[]>>} */
const STATES = {
  good: ["healthy", "verified", "synced", "completed"],
  info: ["working", "submitted"],
  warn: ["needs-credentials", "untrusted", "held", "input-required", "auth-required"],
  bad: ["down", "invalid", "failing", "failed", "rejected"],
};

/** @type {Record<string, string>} */
const SIGNATURES = { verified: "Signed", untrusted: "Unknown signer", invalid: "Bad signature" };

/** @param {string} state */
export const toneOf = (state) =>
  /** @type {Tone} */ (Object.entries(STATES).find(([, states]) => states.includes(state))?.[0] ?? "plain");

/** @param {string} state */
export const stateMark = (state) => status(spelled(state), toneOf(state));

/** Nothing for an entry that nobody checks. @param {string} state */
export const healthMark = (state) => state !== "unknown" && stateMark(state);

/** Nothing for an entry without a signature. @param {string} state */
export function signatureMark(state) {
  return (
    state in SIGNATURES &&
    h("span", `signature ${toneOf(state)}`, icon(state === "verified" ? "signed" : "shield"), SIGNATURES[state])
  );
}
