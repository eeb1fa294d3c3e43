// For these tests and for the UI itself, which lies in its crate. It is run from the top of the checkout.

import js from "@eslint/js";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  // The type checker knows which names exist.
  { rules: { "no-undef": "off", "prefer-const": ["error", { destructuring: "all" }] } },
  {
    files: ["crates/**"],
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property, message: "Build nodes." }))],
    },
  },
];
