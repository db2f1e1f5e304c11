import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // What Node.js 18 understands.
    languageOptions: { ecmaVersion: 2022, sourceType: "module", globals: { TextEncoder: "readonly" } },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 160 }],
      "no-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
