// The trainer's task: one offline file, a projector and a clicker.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { App } from "./app.js";
import { SITE, watchForFaults } from "./fixtures.js";
import { expect, exported, filesOf, test, valuesOf } from "./hosts.js";
import { fragmentOf, HEALTHY } from "./scenarios.js";

const LESSONS = filesOf("lessons");
const PAUSE = LESSONS.find(({ name }) => name.startsWith("05")).text;
const SINGLE_FILE = resolve(SITE, "leaseline.html");

test.use({ viewport: { width: 1280, height: 720 } });

/** Opens a file as a double-click would, with the network off. */
async function openOffline(browser, path) {
  const context = await browser.newContext({ offline: true, reducedMotion: "reduce" });
  const address = pathToFileURL(path).href;
  const faults = await watchForFaults(context, (url) => url.startsWith(address) || /^(data|blob):/.test(url));
  const app = new App(await context.newPage(), address);
  await app.open();
  const close = async () => {
    await context.close();
    expect(faults).toEqual([]);
  };
  return { app, close };
}

const heading = (page) => page.locator(".lesson h2");

test("a trainer teaches from the offline file in Chinese, takes a what-if and returns", async ({ browser }) => {
  const { app, close } = await openOffline(browser, SINGLE_FILE);
  const [{ page }, captions] = [app, valuesOf(PAUSE, "caption.zh")];
  await app.button("中文").click();
  await page.getByRole("button", { name: /^课程/ }).click();
  await app.dialog.getByRole("button", { name: /20 到 30 秒的停顿/ }).click();
  await app.button("演示").click();
  await expect(page.locator(".words")).toHaveText(captions[0]);
  await app.button("安全").click();
  await expect(page.locator(".lesson")).toContainText("你猜对了");
  await page.keyboard.press("PageDown");
  await expect(page.locator(".words")).toHaveText(captions[1]);

  await page.keyboard.press("Escape");
  await app.handle("fault-0-body").click();
  // Not the exercise's 25 s: the address trails an edit, and this one must not pass for the solution below.
  await app.type("for", "26s");
  await app.expectVerdict("double-hold");
  await expect(page.locator(".words")).not.toHaveText(captions[1]);
  await app.button("回到课程").click();
  await app.expectVerdict("safe");
  await expect(page.locator(".words")).toHaveText(captions[1]);

  await page.keyboard.press("PageDown");
  await expect(page.locator(".exercise")).toContainText("还没有达成");
  await app.handle("fault-0-body").click();
  await app.type("at", "19s");
  await expect(page.locator(".exercise")).toContainText("完成了");
  await app.linked.toMatch(/at = "19s"\nfor = "25s"/);
  await app.reload();
  await expect(heading(page)).toContainText("3/7");
  await expect(page.locator(".exercise")).toContainText("完成了");
  await close();
});

/** Runs in the page: whatever is off the screen, clipped, or in letters under 10 px. */
function flawsOfSlide() {
  const isCut = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight || element.scrollHeight > element.clientHeight + 2;
  };
  const parts = [...document.querySelectorAll(".main > *, .main button, .stage, svg.canvas")];
  const isTiny = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a < 10;
  return [...parts.filter(isCut), ...[...document.querySelectorAll("svg.canvas text")].filter(isTiny)].map((it) => it.textContent);
}

for (const lang of ["en", "zh"]) {
  for (const [index, { name, text }] of LESSONS.entries()) {
    test(`a clicker walks ${name} in ${lang}, with nothing cut off`, async ({ app, page }) => {
      const count = (pattern) => text.match(pattern)?.length ?? 0;
      const [steps, [title]] = [count(/^\[\[step\]\]/gm), valuesOf(text, `title.${lang}`)];
      const slides = steps + count(/^predict = true/gm) + count(/^goal = /gm);
      await app.open(text, `?lang=${lang}`);
      await page.keyboard.press("p");
      await expect(page.locator(".presenting")).toBeVisible();
      for (let slide = 1; slide <= slides; slide++) {
        const state = await page.locator(".lesson").textContent();
        expect(state).toContain(title);
        expect(state).not.toMatch(/\{\w+\}/);
        await expect.poll(() => page.evaluate(flawsOfSlide), { message: state }).toEqual([]);
        if (slide === slides) await expect(heading(page)).toContainText(`${steps}/${steps}`);
        await page.keyboard.press("PageDown");
        if (slide < slides) await expect(page.locator(".lesson")).not.toHaveText(state);
      }
      const next = LESSONS[index + 1];
      if (next) await expect(heading(page)).toContainText(`${valuesOf(next.text, `title.${lang}`)[0]} · 1/`);
      else await expect(app.dialog).toContainText(title);
    });
  }
}

test("the site fetches lessons only on demand", async ({ app, page }) => {
  const fetched = [];
  page.on("request", (request) => request.url().endsWith(".toml") && fetched.push(request.url()));
  await app.open();
  expect(fetched).toEqual([]);
  await page.getByRole("button", { name: /^Lessons/ }).click();
  await expect(app.dialog.locator(".course button")).toHaveCount(LESSONS.length + filesOf("questions").length);
});

test("an exported file opens on its lesson, and exports another in turn", async ({ app, page, browser }) => {
  await app.open(PAUSE);
  await app.button("Reveal").click();
  const first = await openOffline(browser, await exported(app, "one offline file"));
  await expect(heading(first.app.page)).toHaveText(await heading(page).textContent());

  await first.app.open(HEALTHY);
  await first.app.expectVerdict("safe");
  const path = await exported(first.app, "one offline file");
  await first.close();
  expect(Math.abs(readFileSync(path).length - readFileSync(SINGLE_FILE).length)).toBeLessThan(1000);
  const second = await openOffline(browser, path);
  await second.app.tab("scenario");
  await expect(second.app.source).toHaveValue(HEALTHY);
  expect(readFileSync(await exported(second.app, "PNG")).toString("latin1", 1, 4)).toBe("PNG");
  await second.close();
});

test("the single file runs in a sandboxed frame", async ({ host, page }) => {
  const frame = `<iframe sandbox="allow-scripts" width="1250" height="700" src="leaseline/leaseline.html${fragmentOf(HEALTHY)}"></iframe>`;
  const { url } = await host.serve({ "index.html": `<link rel="icon" href="data:,">${frame}` }, { headers: {} });
  await page.goto(url);
  const app = new App(page.frames()[1], url);
  await app.expectVerdict("safe");
  await app.type("lease", "15s", "lock");
  await app.expectVerdict("double-hold");
  await app.button("中文").click();
  await app.page.getByRole("button", { name: /^课程/ }).click();
  await app.dialog.getByRole("button", { name: /20 到 30 秒的停顿/ }).click();
  await expect(heading(app.page)).toContainText("1/7");
});

test("the single file's own policy refuses a request", async ({ host, page }) => {
  const { url } = await host.serve({}, { headers: {} });
  await page.goto(`${url}leaseline/leaseline.html`);
  expect(await page.evaluate(() => fetch("index.html").then(() => "sent", () => "refused"))).toBe("refused");
  await expect.poll(() => host.faults).toContain("console: CSP: connect-src");
  await page.close();
  host.faults.length = 0;
});

test("a lease that is only lucky does not solve an exercise", async ({ app, page }) => {
  await app.open(PAUSE);
  while (!(await page.locator(".lesson h2").textContent()).includes("5/")) await page.keyboard.press("PageDown");
  await app.type("lease", "36s", "lock");
  await app.expectVerdict("safe");
  await expect(page.locator(".exercise")).toContainText("It works only this time. Breaks at a 24.0 s pause.");
  await app.type("lease", "50s", "lock");
  await expect(page.locator(".exercise")).toContainText("Solved.");
});
