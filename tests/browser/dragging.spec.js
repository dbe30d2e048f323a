import { carry, finger, mouse } from "./app.js";
import { expect, test } from "./fixtures.js";
import { bundled, OPENING } from "./scenarios.js";

const PHONE = { viewport: { width: 360, height: 900 }, hasTouch: true, isMobile: true };

/** Each handle, the seconds that it is moved by, and the line of the file that then changes. */
const PULLS = [
  { handle: "fault-0-end", by: -25, line: /for = "1[67](\.\d+)?s"/ },
  { handle: "fault-0-start", by: 22, line: /at = "03:12:0[345][^]*for = "(19|20|21)/ },
  { handle: "fault-0-body", by: 22, line: /at = "03:12:0[345][^]*for = "42.3s"/ },
  { handle: "client-1-body", by: -25, line: /start = "03:11:5[456]/ },
  { handle: "client-1-end", by: -7, line: /work = "[567](\.\d+)?s"/ },
  { handle: "lease-0-end", by: 25, line: /lease = "5[456](\.\d+)?s"/ },
];

for (const [name, options, pointerOf] of [["mouse", {}, mouse], ["touch", PHONE, finger]]) {
  test.describe(`by ${name}`, () => {
    test.use(options);

    for (const { handle, by, line } of PULLS) {
      test(`${handle} changes the verdict during the drag, as one undo step`, async ({ app, page }) => {
        await app.open();
        await app.canvas.scrollIntoViewIfNeeded();
        const [x, pointer] = [await app.scale("client-0-body", 0, 66), await pointerOf(page)];
        await carry(app, pointer, app.handle(handle), { dx: x(by) - x(0) });
        await expect(app.headline).not.toContainText("13.0 s");
        await pointer.release();
        await app.linked.toMatch(line);
        await app.button("Undo").click();
        await app.linked.toBe(OPENING);
        await app.expectNothingToUndo();
        await app.button("Redo").click();
        await app.linked.toMatch(line);
      });
    }

    test("a chip is carried onto a lane", async ({ app, page }) => {
      await app.open();
      const [x, pointer] = [await app.scale("client-0-body", 0, 66), await pointerOf(page)];
      await carry(app, pointer, app.chip("crash"), { x: x(55), y: await app.lane("client-1") });
      await expect(app.headline).not.toContainText("13.0 s");
      await pointer.release();
      await app.linked.toContain('kind = "crash"\non = "B"');
    });

    test("a fault is dragged straight down to another lane, and keeps its times", async ({ app, page }) => {
      await app.open();
      const pointer = await pointerOf(page);
      const from = await app.centre(app.handle("fault-0-body"));
      await pointer.press(from);
      // A finger that set out at once would scroll the page.
      await page.waitForTimeout(400);
      await pointer.move({ x: from.x, y: await app.lane("client-1") });
      await pointer.release();
      await app.linked.toBe(OPENING.replace('on = "A"', 'on = "B"'));
    });

    test("the ruler scrubs, and empty space pans", async ({ app, page }) => {
      await app.open();
      const [x, pointer] = [await app.scale("client-0-body", 0, 66), await pointerOf(page)];
      await carry(app, pointer, app.handle("ruler"), { x: x(45) });
      await expect(app.stage).toContainText("free");
      await pointer.release();
      const y = await app.lane("client-1");
      await pointer.press({ x: x(30), y });
      await pointer.move({ x: x(30) - 60, y });
      await pointer.release();
      await expect.poll(async () => (await app.handle("client-1-body").boundingBox()).x).toBeCloseTo(x(51) - 60, -1);
    });
  });
}

test.describe("on a phone", () => {
  test.use(PHONE);

  test("a cancelled touch undoes its drag", async ({ app, page }) => {
    await app.open();
    const pointer = await finger(page);
    await carry(app, pointer, app.handle("fault-0-end"), { dx: -120 });
    await expect(app.headline).not.toContainText("13.0 s");
    await pointer.cancel();
    await expect(app.headline).toContainText("13.0 s");
    await app.expectNothingToUndo();
  });

  test("a pinch zooms the timeline, not the page, and edits nothing", async ({ app, page }) => {
    await app.open();
    const [pointer, { x, y }] = [await finger(page), await app.centre(app.handle("fault-0-body"))];
    const width = async () => (await app.handle("fault-0-body").boundingBox()).width;
    const before = await width();
    await pointer.press({ x: x - 50, y }, { x: x + 50, y });
    await pointer.move({ x: x - 75, y }, { x: x + 75, y });
    await pointer.release();
    await expect.poll(async () => (await width()) / before).toBeCloseTo(1.5, 1);
    expect(await page.evaluate(() => visualViewport.scale)).toBe(1);
    await app.expectNothingToUndo();
  });

  test("a swipe scrolls the page, also from the pause", async ({ app, page }) => {
    await app.open();
    const [pointer, { x, y }] = [await finger(page), await app.centre(app.handle("fault-0-body"))];
    // Both are sent at once, so that a busy machine cannot make a long press of it.
    await Promise.all([pointer.press({ x, y }), pointer.move({ x: x + 12, y: y - 200 })]);
    await pointer.release();
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(50);
    await app.expectNothingToUndo();
  });

  test("a typed value is kept when a lane is tapped", async ({ app, page }) => {
    await app.open();
    await app.handle("fault-0-body").tap();
    await app.field("for").fill("10s");
    await app.handle("client-1-header").tap();
    await app.linked.toBe(OPENING.replace("42.3s", "10s"));
    await expect(page.locator("[data-panel=selection]")).toContainText("Client B");
  });
});

test("Esc cancels a drag, and the rest of the gesture does nothing", async ({ app, page }) => {
  await app.open();
  await carry(app, mouse(page), app.handle("fault-0-end"), { dx: -300 });
  await app.expectVerdict("safe");
  await page.keyboard.press("Escape");
  await page.mouse.move(600, 300);
  await page.mouse.up();
  await app.expectVerdict("double-hold");
  await app.expectNothingToUndo();
});

test("Esc cancels a drag that began while a box had the focus", async ({ app, page }) => {
  await app.open();
  await app.field("lease", "lock").click();
  await carry(app, mouse(page), app.handle("fault-0-end"), { dx: -300 });
  await app.expectVerdict("safe");
  await page.keyboard.press("Escape");
  await app.expectVerdict("double-hold");
});

test("an edge snaps to the expiry, unless Alt is held", async ({ app, page }) => {
  await app.open();
  const [x, pointer] = [await app.scale("client-0-body", 0, 66), mouse(page)];
  const { x: from, y } = await app.centre(app.handle("fault-0-end"));
  const near = from + x(40) - x(55.3);
  await carry(app, pointer, app.handle("fault-0-end"), { x: near + 4 });
  await expect(app.status).toContainText("Just as the key expires");
  await page.keyboard.down("Alt");
  await pointer.move({ x: near + 3, y });
  await expect(app.status).not.toContainText("Just as the key expires");
});

test("the keyboard selects, moves, resizes, changes lanes and removes", async ({ app, page }) => {
  await app.open();
  const press = async (handle, ...keys) => {
    await app.handle(handle).focus();
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("client-1-header", "Enter");
  await expect(app.field("name")).toHaveValue("B");
  await expect(app.field("name")).toBeFocused();
  await press("fault-0-body", "ArrowRight", "ArrowRight", "Shift+ArrowLeft");
  await app.linked.toContain('at = "03:11:44"\nfor = "41.3s"');
  await press("client-1-body", "ArrowLeft", "Shift+ArrowRight");
  await app.linked.toContain('start = "03:12:19"\nwork = "14s"');
  await press("lease-0-end", "ArrowRight", "ArrowRight");
  await app.linked.toContain('lease = "32s"');
  await press("fault-0-body", "ArrowDown", "ArrowDown");
  await app.linked.toContain('on = "B"');
  await expect(app.handle("fault-0-body")).toBeFocused();
  await page.keyboard.press("Delete");
  await app.linked.not.toContain("[[fault]]");
});

test("Ctrl and the wheel zoom down to arrows, F fits, and the bare wheel scrolls", async ({ app, page }) => {
  await page.setViewportSize({ width: 1440, height: 600 });
  await app.open();
  const job = await app.handle("client-1-body").boundingBox();
  await page.keyboard.down("Control");
  for (let turn = 0; turn < 18; turn++) {
    const { x, y } = await app.handle("client-1-body").boundingBox();
    await page.mouse.move(x, y);
    await page.mouse.wheel(0, -100);
  }
  await page.keyboard.up("Control");
  await expect(app.label("EVAL acquire")).toBeVisible();
  await page.keyboard.press("f");
  await expect.poll(() => app.handle("client-1-body").boundingBox()).toEqual(job);
  await page.mouse.wheel(0, 100);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
});

test("a fleet opens on demand, and dragging one job says that it moves all", async ({ app, page }) => {
  await app.open(bundled("fleet"));
  await expect(app.label("sync-a:1")).toHaveText("owner sync-a:1");
  await app.button("Unfold sync-b").click();
  await expect(app.label(/^sync-b1:1$/)).toBeVisible();
  await app.button("Fold sync-b").press("Enter");
  await expect(app.label(/^sync-b1:1$/)).toHaveCount(0);
  await carry(app, mouse(page), app.handle("client-1-body"), { dx: -300 });
  await expect(app.status).toContainText("moves them all");
  await app.expectVerdict("lock-lost");
});
