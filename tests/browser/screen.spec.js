import { expect, test } from "./fixtures.js";
import { BUNDLED, bundled, OPENING } from "./scenarios.js";

test("it opens on the 42-second pause, simulated, with a hint", async ({ app }) => {
  await app.open();
  await expect(app.headline).toHaveText("A and B both held the lock for 13.0 s");
  await expect(app.label("Double hold")).toHaveText("Double hold 13.0 s");
  await expect(app.status).toContainText("Drag the pause");
  await expect(app.instant).toContainText(/A believes.*it holds the lock.*B believes.*it holds the lock.*owner B/);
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
  await choices.click();
  await app.linked.toBe(bundled("shedlock-overrun"));
  await expect(app.dialog).toHaveCount(0);
});

test("the playhead plays, pauses and steps, and the beliefs follow it", async ({ app, page }) => {
  await app.open();
  const [time, x] = [app.instant.locator("h2"), await app.scale("client-0-body", 0, 66)];
  await page.mouse.click(x(35), (await app.centre(app.handle("ruler"))).y);
  await expect(app.instant).toContainText(/\(frozen\).*not started.*owner A/);
  await page.keyboard.press(".");
  await expect(time).toContainText("03:12:09");
  await expect(app.instant).toContainText("(integer) -2");
  await page.keyboard.press(",");
  await expect(time).toContainText("03:11:49");
  await page.keyboard.press("Space");
  await expect(time).not.toContainText("03:11:49");
  await app.button("Pause").click();
  await page.getByTitle("Playback speed").click();
  await page.getByTitle("Playback speed").click();
  await app.button("Play").click();
  await expect(time).toContainText("03:12:35", { timeout: 30_000 });
  await expect(app.button("Play")).toBeVisible();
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
