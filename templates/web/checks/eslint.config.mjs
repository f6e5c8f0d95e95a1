import js from "@eslint/js";

// The type checker finds names that are not defined.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
