import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests/browser",
  reporter: "list",
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1440, height: 920 },
    locale: "en-US",
    // A first visit would otherwise begin by playing.
    reducedMotion: "reduce",
    launchOptions: {
      executablePath: process.env.CHROMIUM || undefined,
      args: ["--disable-background-networking", "--disable-component-update"],
    },
  },
});
