import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools", "dist", "target", "test-results"] },
  js.configs.recommended,
  { files: ["static/**"], languageOptions: { globals: globals.browser } },
  // Tests run in Node and pass functions to the page.
  { ignores: ["static/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
