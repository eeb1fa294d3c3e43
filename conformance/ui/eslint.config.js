// For these tests and for the UI itself, which lies in its crate. It is run from the top of the checkout.

import js from "@eslint/js";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];
/** The server joins the modules line by line, and knows none of these forms. */
const UNJOINABLE = [
  "ImportDeclaration:not([source.value=/^[.]/][specifiers.0])",
  "ImportDefaultSpecifier, ImportNamespaceSpecifier",
  "ImportExpression, MetaProperty",
  "ExportSpecifier, ExportAllDeclaration",
  "ExportDefaultDeclaration:not([declaration.id])",
  "ExportNamedDeclaration > VariableDeclaration:not([kind=const][declarations.length=1][declarations.0.id.name])",
  String.raw`TemplateElement[value.raw=/\nexport |\nimport [{]\n| from "[.]|await import[(]/]`,
];

export default [
  js.configs.recommended,
  // The type checker knows which names exist.
  { rules: { "no-undef": "off", "prefer-const": ["error", { destructuring: "all" }] } },
  {
    files: ["crates/**"],
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-restricted-syntax": ["error", ...UNJOINABLE.map((selector) => ({ selector, message: "See docs/ui.md." }))],
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property, message: "Build nodes." }))],
    },
  },
];
