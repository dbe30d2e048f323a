// The rules that an embed keeps, on a host with a strict CSP.
import { App, carry, mouse } from "./app.js";
import { expect, sharedLink, test } from "./hosts.js";
import { fragmentOf, HEALTHY, OPENING, textOf } from "./scenarios.js";

const SPACE = "<br>".repeat(120);
const timeline = (text, attributes = "") => `<leaseline-timeline ${attributes}>${text}</leaseline-timeline>`;
const frames = (page) => page.locator("iframe");
const inside = (page, index = 0) => frames(page).nth(index).contentFrame();
const verdict = (page, index) => inside(page, index).locator("[data-verdict]");

async function visit(host, page, body, files) {
  const head = '<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="icon.svg"><script src="leaseline/embed.js"></script>';
  const { url } = await host.serve({ "index.html": `${head}<h1>Host</h1>${body}`, "icon.svg": "", ...files });
  await page.goto(url);
}

async function appIn(page) {
  await expect(verdict(page)).toBeVisible();
  const app = new App(page.frames()[1]);
  await app.laidOut();
  await expect.poll(() => app.page.evaluate(() => innerHeight - Math.ceil(document.body.getBoundingClientRect().height))).toBe(0);
  return app;
}

test("the element takes text, a script, a pre or a file", async ({ host, page }) => {
  await page.setViewportSize({ width: 900, height: 2600 });
  const named = (name) => OPENING.replaceAll('"A"', `"${name}"`);
  const sources = [
    timeline(named("甲")),
    timeline(`<script type="text/plain">${named("<a>")}</script>`),
    timeline(`<pre>${named("&lt;pre>")}</pre>`),
    timeline("", 'src="case.toml"'),
  ];
  await visit(host, page, sources.join(""), { "case.toml": named("file") });
  await expect(frames(page)).toHaveCount(4);
  for (const [index, name] of ["甲", "<a>", "<pre>", "file"].entries()) {
    await expect(verdict(page, index)).toContainText(`${name} and B both held the lock for 13.0 s`);
  }
});

test("a missing file and a mistake in the text are both said", async ({ host, page }) => {
  await visit(host, page, timeline("", 'src="gone.toml"') + timeline('[lock]\nleese = "3s"'));
  await expect(page.getByText("could not load gone.toml")).toContainText("404");
  await expect(inside(page).getByRole("alert")).toContainText("leese");
  expect(host.faults.splice(0)).toEqual([expect.stringContaining("404")]);
  await expect(verdict(page)).toHaveCount(0);
});

test("a read-only embed has no chrome and no grips, fits its content, and links to the editor", async ({ host, page }) => {
  await visit(host, page, timeline(OPENING));
  const app = await appIn(page);
  await expect(app.page.locator('.masthead, [role=tab], [data-chip], [data-handle^="fault"]')).toHaveCount(0);
  const link = await app.page.getByRole("link", { name: "Open in Leaseline" }).getAttribute("href");
  expect([link.includes("?"), textOf(link)]).toEqual([false, OPENING]);
  const wide = (await frames(page).boundingBox()).height;
  await page.setViewportSize({ width: 360, height: 900 });
  await expect.poll(async () => (await frames(page).boundingBox()).height).toBeGreaterThan(wide);
  await appIn(page);
});

test("an editable embed takes a drag, and writes no history", async ({ host, page }) => {
  await visit(host, page, timeline(OPENING, "editable"));
  const [app, pointer] = [await appIn(page), mouse(page)];
  const [entries, address] = [await page.evaluate(() => history.length), app.page.url()];
  await carry(app, pointer, app.handle("fault-0-end"), { dx: -400 });
  await pointer.release();
  await app.expectVerdict("safe");
  await expect.poll(async () => textOf(await app.page.getByRole("link").getAttribute("href"))).not.toContain("42.3s");
  expect(app.page.url()).toBe(address);
  await app.button("Undo").click();
  await app.expectVerdict("double-hold");
  await app.chip("crash").click();
  await app.button("Reset").click();
  await expect(app.handle("fault-1-body")).toHaveCount(0);
  await page.locator("leaseline-timeline").evaluate((element, text) => (element.textContent = text), HEALTHY.replace("30s", "15s"));
  await expect(verdict(page)).toHaveAttribute("data-verdict", "double-hold");
  expect(await page.evaluate(() => history.length)).toBe(entries);
});

test("the wheel and the keys still scroll the host", async ({ host, page }) => {
  await visit(host, page, timeline(OPENING, "editable") + SPACE);
  const app = await appIn(page);
  await app.page.evaluate(() => {
    window.taken = [];
    for (const type of ["wheel", "keydown"]) addEventListener(type, (event) => event.defaultPrevented && window.taken.push(event.key ?? type));
  });
  await app.handle("ruler").click();
  await page.mouse.wheel(0, 100);
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(100);
  for (const key of ["ArrowDown", "Space", "PageDown", "p", "?", "f"]) await page.keyboard.press(key);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(500);
  expect(await app.page.evaluate(() => window.taken)).toEqual([]);
});

test("of ten on a page, those near the screen load first, and then the rest, for printing", async ({ host, page }) => {
  test.slow();
  await page.addInitScript(() => {
    const count = () => [...document.querySelectorAll("leaseline-timeline")].filter((it) => it.shadowRoot.querySelector("iframe")).length;
    const look = () => (window.firstCount = count()) || requestAnimationFrame(look);
    if (window === top) requestAnimationFrame(look);
  });
  await visit(host, page, timeline(OPENING).repeat(9) + timeline(HEALTHY));
  await expect(verdict(page)).toBeVisible();
  expect(await page.evaluate(() => window.firstCount)).toBeLessThanOrEqual(3);
  await expect(verdict(page, 9)).toHaveAttribute("data-verdict", "safe", { timeout: 60_000 });
  expect(await page.evaluate(() => scrollY)).toBe(0);
});

test("it follows the host's theme and language, unless it has its own", async ({ host, page }) => {
  await visit(host, page, timeline(OPENING) + timeline(OPENING, 'theme="light" lang="en"'));
  await expect(frames(page)).toHaveCount(2);
  const [follower, fixed] = [0, 1].map((index) => inside(page, index).locator("html"));
  const mark = (name, value) => page.locator("html").evaluate((html, pair) => html.setAttribute(...pair), [name, value]);
  await expect(follower).toHaveAttribute("data-theme", "light");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(follower).toHaveAttribute("data-theme", "dark");
  await mark("data-theme", "light");
  await expect(follower).toHaveAttribute("data-theme", "light");
  await mark("data-theme", "dark");
  await mark("lang", "zh-Hans");
  await expect(verdict(page)).toContainText("13.0 秒");
  await expect(follower).toHaveAttribute("data-theme", "dark");
  await expect(fixed).toHaveAttribute("data-theme", "light");
  await expect(verdict(page, 1)).toContainText("13.0 s");
});

test("data-app says where the app is", async ({ host, page }) => {
  const script = '<script src="leaseline/embed.js" data-app="./"></script>';
  const { url } = await host.serve({ "index.html": `<link rel="icon" href="data:,">${script}${timeline(HEALTHY)}` }, { headers: {} });
  await page.goto(url);
  await expect(verdict(page)).toHaveAttribute("data-verdict", "safe");
  expect(page.frames()[1].url()).toContain(`${url}leaseline/?embed=view`);
});

test("each side hears only the other", async ({ host, page }) => {
  await visit(host, page, timeline(OPENING));
  const app = await appIn(page);
  const height = (await frames(page).boundingBox()).height;
  const tellItself = (message) =>
    new Promise((heard) => {
      addEventListener("message", () => setTimeout(heard), { once: true });
      postMessage(message, "*");
    });
  await page.evaluate(tellItself, { type: "leaseline:height", height: 7 });
  await app.page.evaluate(tellItself, { type: "leaseline:theme", theme: "dark" });
  expect((await frames(page).boundingBox()).height).toBe(height);
  await expect(app.page.locator("html")).toHaveAttribute("data-theme", "light");
});

test("a fence that React owns is drawn with its markup untouched, and goes when it does", async ({ host, page }) => {
  const lines = (text) => text.split("\n").map((line) => `<span class="token-line">${line}<br></span>`);
  const fence = (text) => `<div class="language-leaseline"><pre class="language-leaseline"><code>${lines(text).join("")}</code></pre></div>`;
  await visit(host, page, `<main>${fence(OPENING)}</main>`);
  await expect(verdict(page)).toHaveAttribute("data-verdict", "double-hold");
  await expect(page.locator("main pre")).toBeHidden();
  expect(await page.locator("main").innerHTML()).toBe(fence(OPENING));
  await page.locator("main").evaluate((main, next) => (main.innerHTML = next), fence(HEALTHY));
  await expect(verdict(page)).toHaveAttribute("data-verdict", "safe");
  await expect(frames(page)).toHaveCount(1);
});

test("Share's snippet shows the whole embed", async ({ app, page, browser }) => {
  await app.open();
  await app.button("Share").click();
  await sharedLink(app);
  const other = await browser.newPage({ viewport: { width: 760, height: 900 } });
  await other.route("**/host", async (route) => route.fulfill({ contentType: "text/html", body: await page.getByLabel("Embed in a page").inputValue() }));
  await other.goto(`${app.site}host`);
  await expect(verdict(other)).toHaveAttribute("data-verdict", "double-hold");
  const overflow = () => inside(other).locator("html").evaluate((html) => html.scrollHeight - html.clientHeight);
  await expect(inside(other).locator(".stage .data")).toBeVisible();
  expect(await overflow()).toBe(0);
  await other.setViewportSize({ width: 360, height: 900 });
  await expect.poll(overflow).toBe(0);
  await other.close();
});

test("a sandboxed embed reports its height from the origin null", async ({ host, page }) => {
  const listen = '<script>addEventListener("message", ({ origin, data }) => (document.title = `${origin} ${data.type} ${data.height}`))</script>';
  const frame = `<iframe sandbox="allow-scripts" width="900" src="leaseline/leaseline.html?embed=view${fragmentOf(OPENING)}"></iframe>`;
  const { url } = await host.serve({ "index.html": `<link rel="icon" href="data:,">${listen}${frame}` }, { headers: {} });
  await page.goto(url);
  await expect(page).toHaveTitle(/^null leaseline:height \d{3}$/);
});
