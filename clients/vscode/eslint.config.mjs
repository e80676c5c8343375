import javascript from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import typescript from "typescript-eslint";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default defineConfig({ ignores: ["dist"] }, javascript.configs.recommended, {
  files: ["**/*.ts"],
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  plugins: { "import-x": importX },
  settings: { "import-x/extensions": [".ts"], "import-x/resolver-next": [createNodeResolver({ extensions: [".ts"] })] },
  rules: {
    "import-x/no-cycle": ["error", { ignoreExternal: true, includeTypes: true }],
    eqeqeq: "error",
    "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property, message: "Model text stays text." }))],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    // The API of VS Code declares classes where it takes any object of their shape.
    "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
  },
});
