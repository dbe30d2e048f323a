// A job edited as code, on the stage.
import { carry, finger, mouse } from "./app.js";
import { expect, test } from "./fixtures.js";
import { bundled } from "./scenarios.js";

const PHONE = { viewport: { width: 360, height: 1400 }, hasTouch: true, isMobile: true };
const OVERSELL = bundled("lock-inside-transaction");
const MOVED = OVERSELL.replaceAll('"unlock", "commit 300ms"', '"commit 300ms", "unlock"');

const line = (app, code) => app.stage.locator(".actor").first().locator("li", { hasText: code });

for (const [name, options, pointerOf] of [["mouse", {}, mouse], ["touch", PHONE, finger]]) {
  test.describe(`by ${name}`, () => {
    test.use(options);

    test("one drag moves the unlock past the commit", async ({ app, page }) => {
      await app.open(OVERSELL);
      await expect(app.headline).toContainText("stock 1, sold twice");
      await line(app, "commit").scrollIntoViewIfNeeded();
      if (name === "mouse") await line(app, "unlock").hover();
      const pointer = await pointerOf(page);
      await carry(app, pointer, line(app, "unlock").locator(".handle"), await app.centre(line(app, "commit")));
      await expect(line(app, "commit")).toHaveAttribute("data-carry", "below");
      await pointer.release();
      await app.expectVerdict("safe");
      await app.linked.toBe(MOVED);
    });
  });
}

test("Escape puts a carried line back", async ({ app, page }) => {
  await app.open(OVERSELL);
  const pointer = mouse(page);
  await carry(app, pointer, line(app, "unlock"), await app.centre(line(app, "commit")));
  await page.keyboard.press("Escape");
  await pointer.release();
  await expect(page.locator("[data-carry]")).toHaveCount(0);
  await app.expectNothingToUndo();
});

test("the keyboard moves, removes and adds lines, and the focus follows", async ({ app, page }) => {
  await app.open(OVERSELL);
  await app.stage.locator(".actor ol").first().focus();
  for (let step = 0; step < 6; step++) await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await app.expectVerdict("safe");
  await expect(line(app, "unlock").locator(".handle")).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await app.linked.toBe(OVERSELL);

  await line(app, "commit").locator(".handle").focus();
  await page.keyboard.press("Delete");
  await expect(line(app, "tx.")).toHaveCount(0);
  await app.stage.locator(".actor select").first().selectOption("call");
  await app.linked.toContain('"work", "call API", "write"');
});

test("keys that come faster than frames move one line, and arrows add none", async ({ app, page }) => {
  await app.open(OVERSELL);
  await line(app, "unlock").hover();
  await line(app, "unlock").locator(".handle").focus();
  await page.evaluate(() => {
    for (let press = 0; press < 3; press++) {
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp", bubbles: true }));
    }
  });
  await app.stage.locator(".actor select").first().press("ArrowDown");
  await app.linked.toContain('["begin", "lock", "unlock", "read", "work", "write", "commit 300ms"]');
});

test("a move that cannot run says which step it would break", async ({ app, page }) => {
  await app.open(OVERSELL);
  const pointer = mouse(page);
  await carry(app, pointer, line(app, "commit"), await app.centre(line(app, "begin")));
  await pointer.release();
  await expect(app.problem).toContainText('step 1, "commit 300ms"');
  await app.expectNothingToUndo();
});

test("a card shows its fix as a diff, and applies it", async ({ app, page }) => {
  await app.open(OVERSELL);
  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy");
  await expect(page.locator(".fixes ins").first()).toContainText("tx.");
  await app.button("Commit before unlock").click();
  await app.expectVerdict("safe");
  await app.linked.toContain('["lock", "begin", "read", "work", "write", "commit 300ms", "unlock"]');
});

test("the picker finds mistakes by the words that people search for", async ({ app }) => {
  await app.open();
  await app.openPicker();
  for (const words of ["@Transactional", "tryLock", "超卖", "死锁"]) {
    await app.dialog.getByLabel("Search scenarios").fill(words);
    await expect(app.dialog.locator(".choice").first()).toBeVisible();
    expect(await app.dialog.locator(".choice").count()).toBeLessThan(10);
  }
});
