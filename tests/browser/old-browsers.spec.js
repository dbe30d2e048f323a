// The page without what Chrome 109 and Safari 15.4 lack, and on plain HTTP.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { SITE } from "./fixtures.js";
import { expect, exported, sharedLink, test } from "./hosts.js";
import { HEALTHY, OPENING, textOf } from "./scenarios.js";

/** Each would take a whole rule or declaration with it. */
const NEWER_CSS = {
  "light-dark()": /light-dark\(/,
  "color-mix()": /color-mix\(/,
  "a range in a media query": /@media[^{]*[<>]/,
  "the lh unit": /\dr?lh\b/,
  nesting: /&/,
  "a container query": /@container|\dcq[whib]/,
};

test.beforeEach(({ context }) =>
  context.addInitScript(() => {
    for (const name of ["CompressionStream", "DecompressionStream", "OffscreenCanvas", "requestIdleCallback"]) delete window[name];
    delete ShadowRoot.prototype.adoptedStyleSheets;
    // Only a secure page has it.
    window.realClipboard = navigator.clipboard;
    delete Navigator.prototype.clipboard;
  }),
);

test("the style sheets use nothing newer", () => {
  const sheets = readdirSync(SITE).filter((name) => name.endsWith(".css"));
  const css = sheets.map((name) => readFileSync(join(SITE, name), "utf8")).join("\n");
  expect(css).toContain(".presenting");
  expect(Object.keys(NEWER_CSS).filter((name) => NEWER_CSS[name].test(css))).toEqual([]);
});

test("a link opens, is made, and is copied", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read"]);
  await app.open(HEALTHY);
  await app.expectVerdict("safe");
  await app.button("Share").click();
  const link = await sharedLink(app);
  await app.dialog.getByRole("button", { name: "Copy", exact: true }).first().click();
  await expect(app.button("Copied")).toBeFocused();
  expect(await page.evaluate(() => window.realClipboard.readText())).toBe(link);
  expect(textOf(link)).toBe(HEALTHY);
  await page.keyboard.press("Escape");
  expect(readFileSync(await exported(app, "Mermaid"), "utf8")).toContain("sequenceDiagram");
});

test("the single file runs", async ({ page }) => {
  await page.goto(pathToFileURL(resolve(SITE, "leaseline.html")).href);
  await page.locator("[data-tab=code]").click();
  await expect(page.getByRole("tabpanel")).toContainText("getLock");
});

test("an embed runs", async ({ host, page }) => {
  const body = `<link rel="icon" href="data:,"><meta charset="utf-8"><script src="leaseline/embed.js"></script><leaseline-timeline>${OPENING}</leaseline-timeline>`;
  await page.goto((await host.serve({ "index.html": body }, { headers: {} })).url);
  await expect(page.frameLocator("iframe").locator("[data-verdict]")).toHaveAttribute("data-verdict", "double-hold");
  expect((await page.locator("iframe").boundingBox()).width).toBeGreaterThan(1000);
});
