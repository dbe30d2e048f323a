import { readFile } from "node:fs/promises";
import { carry, mouse } from "./app.js";
import { expect, test } from "./fixtures.js";
import { bundled, fragmentOf, HEALTHY, OPENING, textOf } from "./scenarios.js";

const entries = (page) => page.evaluate(() => history.length);

test("the text and the timeline follow each other, and comments survive a drag", async ({ app, page }) => {
  await app.open();
  await app.tab("scenario");
  const typed = `# 来自复盘\n${OPENING.replace('"42.3s"', '"10s"  # full GC')}`;
  await app.source.fill(typed);
  await app.expectVerdict("safe");
  await app.verdict.scrollIntoViewIfNeeded();
  await carry(app, mouse(page), app.handle("fault-0-end"), { dx: 60 });
  await page.mouse.up();
  await expect(app.source).not.toHaveValue(typed);
  expect((await app.source.inputValue()).replace(/"[\d.]+s" {2}#/, '"10s"  #')).toBe(typed);
});

test("typing in the middle of the text keeps the caret there", async ({ app, page }) => {
  await app.open();
  await app.tab("scenario");
  await app.source.focus();
  await app.source.evaluate((area, at) => area.setSelectionRange(at, at + 5), OPENING.indexOf("42.3s"));
  await page.keyboard.type("1m5s");
  await expect(app.source).toHaveValue(OPENING.replace("42.3s", "1m5s"));
  await expect(app.label("GC pause")).toContainText(/65 s|1 min 5 s/);
});

test("an edit that has not reached the address survives a reload", async ({ app, page }) => {
  await app.open();
  await app.tab("scenario");
  await expect(page).toHaveURL(/#v1\./);
  await page.evaluate(() => (history.replaceState = () => {}));
  const edited = OPENING.replace('"42.3s"', '"10s"');
  await app.source.fill(edited);
  await app.expectVerdict("safe");
  await app.linked.toBe(OPENING);
  await app.reload();
  await app.expectVerdict("safe");
  await app.linked.toBe(edited);

  // A link that is opened next is not replaced by the edit.
  await app.tab("scenario");
  await app.source.fill(OPENING.replace('"42.3s"', '"11s"'));
  await page.goto("about:blank");
  await app.open();
  await app.expectVerdict("double-hold");
  await app.reload();
  await app.expectVerdict("double-hold");
});

test("invalid text has no verdict, names its line in view, and survives a reload", async ({ app, page }) => {
  await app.open();
  await app.tab("scenario");
  const draft = OPENING.replace('"42.3s"', '"soon"');
  const line = draft.split("\n").findIndex((text) => text.includes("soon")) + 1;
  await app.source.fill(draft);
  await expect(app.problem).toContainText(new RegExp(`line ${line}\\b`, "i"));
  await expect(page.locator(".gutter b")).toHaveText(String(line));
  await expect(page.locator(".tab .error")).toBeInViewport();
  await expect(app.verdict).toHaveCount(0);
  await expect(app.canvas).toHaveAttribute("data-outdated");
  await app.linked.toBe(draft);
  await app.reload();
  await expect(app.source).toHaveValue(draft);
  await expect(app.verdict).toHaveCount(0);
  await app.button("Go to the line").click();
  expect(await app.source.evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd))).toBe(
    'for = "soon"',
  );
});

test("edits replace the address, and only opening something adds to the history", async ({ app, page }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  const before = await entries(page);
  await app.type("for", "50s");
  await app.type("for", "10s");
  await app.openPicker();
  await app.button("Blank scenario").click();
  await app.linked.toBe(bundled("blank"));
  expect(await entries(page)).toBe(before + 1);
  await page.goBack();
  await expect(app.label("GC pause")).toHaveText("GC pause · 10 s");
  await page.keyboard.press("Control+z");
  await expect(app.label("GC pause")).toHaveText("GC pause · 50 s");
  await page.goForward();
  await expect(app.label("GC pause")).toHaveCount(0);
});

test("the address is not written during a drag, even just after an edit", async ({ app, page }) => {
  await app.open();
  await page.evaluate(() => {
    const replace = history.replaceState.bind(history);
    let isPressed = false;
    addEventListener("pointerdown", () => (isPressed = true), { capture: true });
    document.addEventListener("pointerup", () => (isPressed = false), { capture: true });
    history.replaceState = (...state) => {
      if (isPressed) console.error("the address was written during a drag");
      replace(...state);
    };
  });
  const pointer = mouse(page);
  for (const dx of [-60, -60, -60]) {
    await carry(app, pointer, app.handle("fault-0-end"), { dx });
    await pointer.release();
  }
  const lasts = await app.field("for").inputValue();
  await app.linked.toContain(`for = "${lasts}"`);
});

test("a link pasted into the tab loads, and one that was cut short says so", async ({ app, page, site }) => {
  await app.open();
  await page.goto(site + fragmentOf(HEALTHY));
  await app.expectVerdict("safe");
  await page.goto(site + fragmentOf(OPENING).slice(0, -30));
  await expect(app.problem).toContainText(/cut short/);
  await app.reload();
  await expect(app.problem).toContainText(/cut short/);
  await expect(app.verdict.or(app.canvas)).toHaveCount(0);
  await page.goBack();
  await app.expectVerdict("safe");
});

test("a file is opened and saved byte for byte, and one that is not text is refused", async ({ app, page }) => {
  const text = `# 注释\ntitle = "Night / shift"\n${HEALTHY}`.replaceAll("\n", "\r\n");
  const choose = (name, buffer) =>
    app.dialog.getByLabel("Open a file…").setInputFiles({ name, mimeType: "text/plain", buffer });
  await app.open();
  await app.openPicker();
  await choose("mine.toml", Buffer.from(text));
  await app.expectVerdict("safe");
  await app.openPicker();
  const [download] = await Promise.all([page.waitForEvent("download"), app.button("Save as a file").click()]);
  expect(download.suggestedFilename()).toBe("night-shift.toml");
  expect(await readFile(await download.path(), "utf8")).toBe(text);
  await choose("photo.toml", Buffer.from([0xff, 0xd8, 0xff]));
  await expect(app.problem).toContainText(/photo\.toml.*UTF-8/);
  await app.expectVerdict("safe");
});

test("on localhost, Share asks for a public address or offers the file", async ({ app, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.open(HEALTHY);
  await app.button("Share").click();
  const link = app.dialog.getByLabel("Link", { exact: true });
  await expect(app.dialog.getByRole("button", { name: "Save as a file" })).toBeVisible();
  await expect(link).toHaveCount(0);
  await app.dialog.getByLabel("Public address of Leaseline").fill("https://locks.example/leaseline/");
  await expect(link).toHaveValue(/^https:\/\/locks\.example\/leaseline\/(\?.*)?#v1\./);
  await app.dialog.getByRole("button", { name: "Copy", exact: true }).first().click();
  await expect(app.button("Copied")).toBeVisible();
  expect(textOf(await page.evaluate(() => navigator.clipboard.readText()))).toBe(HEALTHY);
  await page.keyboard.press("Escape");
  await expect(app.button("Share")).toBeFocused();
});

test("a trap in the wasm leaves the text and the link on screen", async ({ page, site }) => {
  await page.goto(site + fragmentOf(OPENING));
  await expect(page.locator("svg.canvas")).toBeVisible();
  await page.evaluate(() => {
    Element.prototype.getBoundingClientRect = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await page.mouse.click(700, 400);
  await expect(page.locator(".rescue textarea")).toHaveValue(OPENING);
  await expect(page.locator(".rescue code")).toContainText("#v1.");
});

test("a reload at once keeps key edits, a value that is still in its box, and text past the limit", async ({ app, page }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  for (const key of Array(5).fill("ArrowRight")) await page.keyboard.press(key);
  await app.field("for").fill("9s");
  await app.reload();
  await expect(app.field("at")).toHaveValue("03:11:47");
  await expect(app.field("for")).toHaveValue("9s");

  await app.tab("scenario");
  const length = await app.source.evaluate((area) => {
    area.value += `# ${"x".repeat(1_100_000)}`;
    area.dispatchEvent(new Event("input", { bubbles: true }));
    return area.value.length;
  });
  await app.reload();
  await expect(app.problem).toContainText("no verdict");
  expect(await app.source.evaluate((area) => area.value.length)).toBe(length);
});

test("a switch of language outlasts ?lang= on a reload", async ({ app }) => {
  await app.open(undefined, "?lang=zh");
  await app.button("English").click();
  await app.reload();
  await expect(app.headline).toContainText("both held");
});
