import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  // What make and the example's commands write.
  { ignores: ["bin/", "dist/", "_try/", "examples/clients/ts/", "**/.venv/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.{ts,mts,cts}"] })),
  {
    // What Node.js 18 understands.
    languageOptions: { ecmaVersion: 2022, globals: { TextEncoder: "readonly" } },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", { code: 160 }],
      "no-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  // The shipped code imports what it needs of Node.js, so that the ts target's runtime needs none of it.
  { files: ["examples/**", "**/testdata/**"], languageOptions: { globals: { console: "readonly", process: "readonly" } } },
];
