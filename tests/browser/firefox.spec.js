// The main flow in Firefox. Playwright drives only its own build of it, so these use Puppeteer.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { SITE } from "./fixtures.js";
import { expect, test as base } from "./hosts.js";
import { OPENING, textOf } from "./scenarios.js";

// Puppeteer's profile turns off updates and telemetry. These turn off the rest of Firefox's own traffic.
const QUIET = {
  "ui.prefersReducedMotion": 1,
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
};

const test = base.extend({
  firefox: async ({ viewport }, use) => {
    const browser = await launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX || "/usr/bin/firefox-esr",
      defaultViewport: viewport,
      extraPrefsFirefox: QUIET,
      timeout: 90_000,
    });
    const [page, errors] = [await browser.newPage(), []];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(page);
    await browser.close();
    expect(errors).toEqual([]);
  },
});

test("Firefox runs the editor, the single file and an embed", async ({ firefox: page, site, host }) => {
  test.slow();
  const shows = (selector, frame = page) => frame.waitForSelector(selector);
  const press = (name) => page.locator(`::-p-xpath(//button[contains(., "${name}")])`).click();

  await page.goto(`${site}?lang=en`);
  await shows("[data-verdict=double-hold]");
  await shows(".fixes:not([aria-busy]) .fix");
  const edge = await (await shows('[data-handle="fault-0-end"]')).boundingBox();
  await page.mouse.move(edge.x + edge.width / 2, edge.y + edge.height / 2);
  await page.mouse.down();
  await page.mouse.move(edge.x - 400, edge.y + edge.height / 2, { steps: 5 });
  await page.mouse.up();
  await shows("[data-verdict=safe]");
  await expect.poll(async () => textOf(await page.evaluate(() => location.href))).not.toContain("42.3s");
  await page.click('[aria-label="Undo"]');
  await shows("[data-verdict=double-hold]");
  await shows(".fixes:not([aria-busy]) .fix");
  await press("Version CAS");
  await shows(".before ::-p-text(0 bad writes)");
  await page.reload();
  await shows("svg.canvas ::-p-text(version CAS)");
  await shows(".fixes:not([aria-busy]) .fix");
  await page.click("[data-tab=code]");
  await shows(".tab ::-p-text(getLock)");

  await page.goto(`${pathToFileURL(resolve(SITE, "leaseline.html"))}?lang=en`);
  await press("Lessons");
  await press("The 20 to 30 second pause");
  await shows(".lesson");
  for (const key of ["p", "PageDown", "PageDown"]) await page.keyboard.press(key);
  await shows(".presenting .lesson ::-p-text(2/7)");

  const fence = `<pre><code class="language-leaseline">${OPENING}</code></pre>`;
  const { url } = await host.serve({ "index.html": `<!doctype html><meta charset="utf-8">${fence}<script src="leaseline/embed.js"></script>` });
  await page.goto(url);
  await page.waitForFunction(() => document.querySelector("leaseline-timeline")?.shadowRoot.querySelector("iframe")?.style.height);
  await shows("[data-verdict=double-hold]", page.frames()[1]);
});
