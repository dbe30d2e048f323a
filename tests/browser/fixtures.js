// The built site on a loopback server, and a page that fails its test on any error or outside request.
import { test as base, expect } from "@playwright/test";
import { App } from "./app.js";
import { serve } from "./server.js";

export const SITE = process.env.LEASELINE_DIST ?? "dist";

/** Returns a list that gathers whatever should never happen on a page. */
export async function watchForFaults(context, isOwn) {
  const faults = [];
  context.on("weberror", (error) => faults.push(`uncaught: ${error.error()}`));
  context.on("console", (line) => line.type() === "error" && faults.push(`console: ${line.text()}`));
  context.on("request", (request) => isOwn(request.url()) || faults.push(`outside request: ${request.url()}`));
  await context.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) => console.error(`CSP: ${event.violatedDirective}`));
  });
  return faults;
}

export const test = base.extend({
  site: [
    // Playwright reads a fixture's needs from this pattern.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const server = await serve(SITE);
      await use(server.url);
      server.close();
    },
    { scope: "worker" },
  ],
  app: async ({ page, context, site }, use) => {
    const faults = await watchForFaults(context, (url) => url.startsWith(site) || url.startsWith("blob:"));
    await use(new App(page, site));
    expect(faults).toEqual([]);
  },
});

export { expect };
