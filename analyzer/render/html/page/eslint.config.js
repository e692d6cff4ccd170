import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // tsc knows the browser's names, and checks this
      "eqeqeq": "error",
      "max-len": ["error", 110],
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) =>
          ({ property, message: "Names must stay text: build elements with dom.js." })),
      ],
    },
  },
];
