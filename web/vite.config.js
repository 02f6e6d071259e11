import { defineConfig } from "vite";

// One script and one style sheet, which the server puts into its page.
export default defineConfig({
  build: {
    modulePreload: false,
    rolldownOptions: {
      input: "src/main.tsx",
      output: {
        entryFileNames: "viewer.js",
        assetFileNames: "viewer[extname]",
        postBanner: "/*! Includes Preact and its signals: MIT licence, copyright Jason Miller and the Preact Team. */",
      },
    },
  },
});
