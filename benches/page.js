// Times the built site in Chromium.
import { chromium } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import config from "../playwright.config.js";
import { App } from "../tests/browser/app.js";
import { SITE } from "../tests/browser/fixtures.js";
import { BUNDLED, bundled, fragmentOf } from "../tests/browser/scenarios.js";
import { serve } from "../tests/browser/server.js";
import { median, ms, percentile, whole, within, worst } from "./figures.js";

const FLEETS = { fleet: "12 processes with 190 keys each", contended: "the contended workload" };
const MOVES = 40;

export class Page {
  static async launch() {
    const { launchOptions, ...options } = config.use;
    const [server, browser] = [await serve(SITE), await chromium.launch(launchOptions)];
    const tab = await browser.newPage(options);
    await tab.addInitScript({ path: "benches/probe.js" });
    return Object.assign(new Page(), { server, browser, tab, app: new App(tab, server.url), version: browser.version() });
  }

  evaluate = (script, argument) => this.tab.evaluate(script, argument);

  /** Stops whatever the page is working on. */
  blank = () => this.tab.goto("about:blank");

  /** Loads the page afresh. With no text, on its opening screen. */
  async open(text) {
    await this.blank();
    await this.app.open(text);
  }

  /** Opens a link with another title in the running page, and returns the time to decode, simulate and draw it. */
  follow = (text) =>
    this.evaluate((fragment) => {
      const title = () => document.querySelector(".masthead .title").textContent;
      const before = title();
      return window.bench.timeOf(() => (location.hash = fragment), () => title() !== before);
    }, fragmentOf(text));

  /** The 95th percentile of a drag's moves. */
  dragTime = async () => percentile(await this.evaluate((moves) => window.bench.drag(moves), MOVES), 95);

  /** Opens the Safety tab, and returns how long one of its sections takes to fill, beside the others. */
  fillTime = (section) =>
    this.evaluate((section) => {
      const open = () => document.querySelector('[data-tab="safety"]').click();
      return window.bench.timeOf(open, () => document.querySelector(`section.${section}:not([aria-busy])`));
    }, section);

  async close() {
    await this.browser.close();
    this.server.close();
  }
}

export async function* dragging({ page }) {
  const small = [];
  await page.open();
  for (const id of BUNDLED.filter((id) => !(id in FLEETS))) {
    await page.follow(bundled(id));
    small.push([id, await page.dragTime()]);
  }
  const [id, time] = worst(small);
  const note = `\`${id}\`; the median scenario ${ms(median(small.map(([, time]) => time)))}`;
  yield within(8, `Pointer move to updated DOM, 95th percentile, slowest of ${small.length} bundled scenarios`, time, note);
  for (const [id, name] of Object.entries(FLEETS)) {
    await page.follow(bundled(id));
    yield within(33, `The same for ${name}`, await page.dragTime());
  }
  await page.open();
  const rests = await page.evaluate(() => window.bench.rests(11));
  const what = "Fix cards current after the pointer rests, median";
  yield within(100, what, median(rests), `slowest ${ms(Math.max(...rests))}`);
  await page.blank();
}

export async function* riskMap({ page }) {
  const fills = [];
  while (fills.length < 3) {
    await page.open();
    fills.push(await page.fillTime("risk"));
  }
  yield within(1000, "A 200 by 100 risk map of the default scenario, in the page", median(fills));
  yield within(16, "Pointer move to updated DOM with the Safety tab open, 95th percentile", await page.dragTime());
  await page.blank();
}

export async function* download({ page }) {
  const files = new Set();
  const listener = (request) => files.add(request.url().slice(page.server.url.length) || "index.html");
  page.tab.on("request", listener);
  await page.open();
  page.tab.off("request", listener);
  const bytes = [...files].reduce((sum, file) => sum + gzipSync(readFileSync(join(SITE, file)), { level: 9 }).length, 0);
  yield {
    what: "All that the first screen downloads, gzipped",
    must: "700,000 bytes",
    measured: `${whole(bytes)} bytes`,
    met: bytes <= 700_000,
  };
}
