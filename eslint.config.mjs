import js from "@eslint/js";

const BROWSER = "AbortController document fetch location performance sessionStorage TextDecoderStream URL window";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["mediator/server/page/*.js"],
    languageOptions: { globals: Object.fromEntries(BROWSER.split(" ").map((name) => [name, "readonly"])) },
  },
];
