import { carry, mouse } from "./app.js";
import { expect, test } from "./fixtures.js";
import { bundled, HEALTHY, OPENING } from "./scenarios.js";

const DROPS = [
  { chip: "pause", text: HEALTHY, job: 25, lane: "client-0", at: 5, outcome: /both held/ },
  { chip: "crash", text: OPENING, job: 66, lane: "client-0", at: 5, outcome: /^(?!.*both held)/ },
  { chip: "failover", text: OPENING, job: 66, lane: "store", at: 45, outcome: /^(?!.*both held)/ },
  { chip: "lease", text: OPENING, job: 66, lane: "client-0", at: 30, outcome: /^(?!.*both held)/ },
];

for (const { chip, text, job, lane, at, outcome } of DROPS) {
  test(`the ${chip} chip changes the outcome before it is let go, and the link keeps it`, async ({ app, page }) => {
    await app.open(text);
    await expect(app.headline).not.toHaveText(outcome);
    const [x, pointer, address] = [await app.scale("client-0-body", 0, job), mouse(page), page.url()];
    await carry(app, pointer, app.chip(chip), { x: x(at), y: await app.lane(lane) });
    await expect(app.headline).toHaveText(outcome);
    const headline = await app.headline.textContent();
    expect(page.url()).toBe(address);

    await pointer.release();
    await app.linked.toContain(chip === "lease" ? "[[change]]" : `kind = "${chip}"`);
    await app.reload();
    await expect(app.headline).toHaveText(headline);
  });
}

const KINDS = "pause stall throttle crash interrupt failover partition delay clock-jump evict command migrate-slot";

test("every kind of fault can be dropped, and is drawn, inspected and removed", async ({ app, page }) => {
  await app.open(HEALTHY);
  await app.moreChips();
  await expect(page.locator("[data-chip]")).toHaveCount(KINDS.split(" ").length + 1);
  for (const kind of KINDS.split(" ")) {
    const x = await app.scale("client-0-body", 0, 25);
    await carry(app, mouse(page), app.chip(kind), { x: x(6), y: await app.lane("client-0") });
    await page.mouse.up();
    await app.linked.toContain(`kind = "${kind}"`);
    await expect(app.handle("fault-0-body")).toBeVisible();
    await expect(app.field("at")).toHaveValue(/^(6|5\.\d+|6\.\d+)s$/);
    await page.keyboard.press("Delete");
    await expect(app.handle("fault-0-body")).toHaveCount(0);
    await page.keyboard.press("Control+z");
    await page.keyboard.press("Control+z");
    await app.expectNothingToUndo();
  }
});

test("a click or Enter adds a chip at the playhead", async ({ app, page }) => {
  await app.open();
  await app.chip("crash").click();
  await expect(app.field("at")).toHaveValue(/^03:12:2\d/);
  await app.moreChips();
  await app.chip("stall").focus();
  await page.keyboard.press("Enter");
  await app.linked.toMatch(/"crash"[^]*"stall"/);
  await expect(app.handle("fault-3-body")).toHaveCount(0);
});

test("a chip let go off the timeline adds nothing", async ({ app, page }) => {
  await app.open();
  const pointer = mouse(page);
  await carry(app, pointer, app.chip("crash"), await app.centre(app.handle("client-0-body")));
  await expect(app.handle("fault-1-body")).toBeVisible();
  await pointer.move(await app.centre(app.chip("crash")));
  await pointer.release();
  await expect(app.handle("fault-1-body")).toHaveCount(0);
  await app.expectNothingToUndo();
});

test("a failover brings Sentinel in one undo step, and snaps to the unreplicated write", async ({ app, page }) => {
  await app.open(HEALTHY);
  const x = await app.scale("client-0-body", 0, 25);
  await carry(app, mouse(page), app.chip("failover"), { x: x(0) + 3, y: await app.lane("store") });
  await expect(app.status).toContainText("Written but not yet replicated");
  await page.mouse.up();
  await expect(app.field("topology", "lock")).toHaveValue("sentinel");
  await expect(app.field("replication_lag")).toBeVisible();
  await expect(app.field("sync")).toBeVisible();
  await app.type("down_after", "5s");
  await app.expectVerdict("double-hold");
  await expect(app.verdict).toContainText("before A's latest write had reached it");
  await app.button("Undo").click();
  await app.button("Undo").click();
  await app.linked.toBe(HEALTHY);
});

test("one drag puts a pause between GET and DEL", async ({ app, page }) => {
  await app.open(bundled("get-then-del").split("[[fault]]")[0]);
  await app.expectVerdict("safe");
  const x = await app.scale("client-0-body", 0, 10);
  await carry(app, mouse(page), app.chip("pause"), { x: x(10) + 2, y: await app.lane("client-0") });
  await expect(app.status).toContainText("right after A completes GET");
  await page.mouse.up();
  await expect(app.label("deleted by A")).toBeVisible();
  await app.linked.toContain('after = "GET"');
});

test("a fault or a change that has no effect says why", async ({ app, page }) => {
  await app.open(HEALTHY);
  await app.moreChips();
  const [x, y] = [await app.scale("client-0-body", 0, 25), await app.lane("client-0")];
  await carry(app, mouse(page), app.chip("stall"), { x: x(40), y });
  await expect(app.status).toContainText("no lock was held or wanted");
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await carry(app, mouse(page), app.chip("lease"), { x: x(40), y });
  await page.mouse.up();
  await expect(app.status).toContainText("no lock call starts at or after this time");
});

test("Space plays after a chip has been dragged, and adds nothing", async ({ app, page }) => {
  await app.open(HEALTHY);
  await carry(app, mouse(page), app.chip("pause"), await app.centre(app.handle("client-0-body")));
  await page.mouse.up();
  await page.keyboard.press("Space");
  await expect(app.button("Pause")).toBeVisible();
  await expect(app.handle("fault-1-body")).toHaveCount(0);
});
