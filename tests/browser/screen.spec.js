import { expect, test } from "./fixtures.js";
import { BUNDLED, bundled, OPENING } from "./scenarios.js";

test("it opens on the 42-second pause, simulated, with a hint", async ({ app }) => {
  await app.open();
  await expect(app.headline).toHaveText("A and B both held the lock for 13.0 s");
  await expect(app.label("Double hold")).toHaveText("Double hold 13.0 s");
  await expect(app.status).toContainText("Drag the pause");
  await expect(app.stage).toContainText(/Client Abelieves it holds.*owner B.*Client Bbelieves it holds/);
});

test("the first screen has at most 40 controls", async ({ app, page }) => {
  await app.open();
  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy");
  const controls = await page.locator("button, input, select, a, summary").filter({ visible: true }).evaluateAll((all) =>
    all.filter((control) => control.getBoundingClientRect().top < innerHeight).map((control) => control.textContent),
  );
  expect(controls.length, controls.join("|")).toBeLessThanOrEqual(40);
});

test.describe("in a Chinese browser that prefers dark", () => {
  test.use({ locale: "zh-CN", colorScheme: "dark" });

  test("the page follows the browser until it is switched, and remembers", async ({ app, page }) => {
    const root = page.locator("html");
    await app.open();
    await expect(app.label("双持有")).toBeVisible();
    await expect(root).toHaveAttribute("lang", "zh-CN");
    await expect(root).toHaveAttribute("data-theme", "dark");
    const ink = await app.label("Redis").getAttribute("fill");
    await app.button("English").click();
    await app.button("Switch between light and dark").click();
    await app.reload();
    await expect(app.headline).toContainText("both held");
    await expect(root).toHaveAttribute("data-theme", "light");
    await expect(app.label("Redis")).not.toHaveAttribute("fill", ink);
  });
});

test("the picker groups every bundled scenario, and searches them", async ({ app, page }) => {
  await app.open();
  await app.openPicker();
  const choices = app.dialog.locator(".choice");
  await expect(choices).toHaveCount(BUNDLED.filter((id) => id !== "blank").length);
  expect(await app.dialog.locator(".choices h2").count()).toBeGreaterThan(5);
  await page.keyboard.type("no such thing");
  await expect(app.dialog).toContainText("No scenario matches");
  await app.dialog.getByLabel("Search scenarios").fill("SHEDLOCK");
  await expect(choices).toHaveCount(2);
  await choices.first().click();
  await app.linked.toBe(bundled("shedlock-overrun"));
  await expect(app.dialog).toHaveCount(0);
});

test("the playhead steps, and the stage follows it", async ({ app, page }) => {
  await app.open();
  const x = await app.scale("client-0-body", 0, 66);
  await page.mouse.click(x(35), (await app.centre(app.handle("ruler"))).y);
  await expect(app.stage).toContainText(/frozen.*owner A.*not started/);
  await page.keyboard.press(".");
  await app.expectPlayhead("03:12:09");
  await expect(app.stage).toContainText("PTTL -2");
  await page.keyboard.press(",");
  await app.expectPlayhead("03:11:49");
  await page.keyboard.press("ArrowRight");
  await app.expectPlayhead("03:11:49.5|03:11:50");
});

test.describe("for a reader who likes motion", () => {
  test.use({ reducedMotion: "no-preference" });

  test("a first visit plays once, with captions over a timeline that stays put", async ({ app, page }) => {
    await app.open();
    const caption = page.locator("[data-caption]");
    await expect(caption).toBeVisible();
    await expect(app.label("overwrites B")).toHaveCount(0);
    const { y } = await app.canvas.boundingBox();
    await app.expectVerdict("double-hold");
    expect((await app.canvas.boundingBox()).y).toBe(y);
    await page.goto("about:blank");
    await app.open();
    expect(await caption.count()).toBe(0);
  });

  for (const [name, input] of Object.entries({
    key: (page) => page.keyboard.press("x"),
    click: (page) => page.mouse.click(1300, 850),
    wheel: (page) => page.mouse.wheel(0, 10),
    "press of Pause": (page) => page.getByRole("button", { name: "Pause", exact: true }).click(),
  })) {
    test(`a ${name} goes to the finished picture`, async ({ app, page }) => {
      await app.open();
      await input(page);
      await expect(app.verdict).toBeVisible({ timeout: 3000 });
      await expect(app.button("Play")).toBeVisible();
    });
  }

  test("Play pauses, steps by beats, and ends on the verdict", async ({ app, page }) => {
    await app.open(OPENING);
    await page.keyboard.press("Space");
    await app.button("Pause").click();
    while (!(await page.locator(".verdict h2").textContent()).includes("B is granted")) await app.button("Next event").click();
    await expect(app.stage).toContainText(/frozen.*owner B/);
    await page.getByTitle("Playback speed").click();
    await page.getByTitle("Playback speed").click();
    await app.button("Play").click();
    await app.expectVerdict("double-hold");
  });
});

test("a right-to-left override in a name does not reach our sentences", async ({ app, page }) => {
  await app.open(OPENING.replaceAll('"A"', '"A\\u202e"'));
  await expect(app.headline).toHaveText("A and B both held the lock for 13.0 s");
  expect(await page.locator("body").innerText()).not.toContain("\u202e");
});

test("? lists the keys", async ({ app, page }) => {
  await app.open();
  await page.keyboard.press("?");
  await expect(app.dialog).toContainText("Drag without snapping");
});

test("markup in names stays text everywhere", async ({ app, page }) => {
  const markup = "<img src=x><ruby>&amp;";
  const text = OPENING.replaceAll('"A"', `"${markup}"`).replaceAll("order:sync:42", markup);
  await app.open(text.replace("The 42-second pause", markup));
  await expect(app.headline).toContainText(markup);
  await expect(page).toHaveTitle(/^<img src=x><ruby>&amp;/);
  for (const tab of await page.locator("[data-tab]").all()) {
    await tab.click();
    await expect(page.locator('img[src="x"], ruby')).toHaveCount(0);
  }
});
