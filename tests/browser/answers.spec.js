// The post-mortem task, and the answers that come from many runs.
import { readFileSync } from "node:fs";
import { expect, exported, test } from "./hosts.js";
import { bundled, HEALTHY, OPENING } from "./scenarios.js";

/** A unified log stamps each pause at its end: the long one began at 14:02:13.200. */
const LOG = `[2026-03-09T13:40:00.010+0800] Using G1
[2026-03-09T13:51:07.120+0800] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 410M->96M(4096M) 31.250ms
[2026-03-09T14:02:51.700+0800] GC(1) Pause Full (G1 Compaction Pause) 4090M->3811M(4096M) 38500.000ms
[2026-03-09T14:20:40.480+0800] GC(2) Pause Young (Normal) (G1 Evacuation Pause) 3990M->3820M(4096M) 48.500ms
`;

async function dropLog(app, text, lane) {
  const dataTransfer = await app.page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "gc.log"));
    return transfer;
  }, text);
  const place = { clientX: (await app.centre(app.canvas)).x, clientY: await app.lane(lane) };
  await app.canvas.evaluate((canvas, init) => canvas.dispatchEvent(new DragEvent("drop", { ...init, bubbles: true, cancelable: true })), { dataTransfer, ...place });
}

/** Opens a tab, and returns it or one of its sections once that is current. */
async function settled(app, name, section, timeout = 50_000) {
  const tab = await app.tab(name);
  const part = section ? tab.locator(`section.${section}`) : tab;
  await expect(part).not.toHaveAttribute("aria-busy", { timeout });
  return part;
}

test("an engineer goes from a dropped log to a reproduced incident, a fix and a figure", async ({ app, page }) => {
  await app.open(bundled("blank"));
  await dropLog(app, LOG, "client-0");
  await expect(app.dialog).toContainText(/38\.5 s.*14:02:13/);
  await app.dialog.locator("button.primary").click();
  await expect(app.field("at")).toHaveValue("14:02:13.2");

  await app.handle("client-0-header").click();
  await app.type("name", "billing-7f9c");
  await app.type("start", "14:02:00");
  await app.type("ends", "14:02:58");
  await expect(app.field("work")).toHaveValue(/^19\.[45]\d*s$/);
  await app.handle("client-1-header").click();
  await app.type("name", "billing-2d41");
  await app.type("start", "14:02:45");
  await app.type("ends", "14:02:55");
  await expect(app.headline).toHaveText("billing-7f9c and billing-2d41 both held the lock for 10.0 s");
  // The last renewal was at 14:02:10, and the lease is 30 s.
  await expect(await settled(app, "why")).toContainText(/14:02:40\.0\d*Redis expires the key/);
  await expect(await settled(app, "safety", "odds")).toContainText("These pauses come from your GC log");

  await app.tab("why");
  const figure = readFileSync(await exported(app, "SVG"), "utf8");
  expect(figure).toContain("<title>billing-7f9c and billing-2d41 both held the lock for 10.0 s</title>");
  expect(figure).toContain("14:02:30");
  await page.keyboard.press("Escape");

  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy", { timeout: 30_000 });
  await page.locator(".fix", { hasText: /^Lease/ }).click();
  await expect(page.locator(".before")).toContainText(/Overlap 10\.0 s.*After: No overlap/);
  await expect(app.verdict).not.toHaveAttribute("data-verdict", "double-hold");
  await app.linked.toMatch(/lease = "\d+m?s?"/);
});

test("a real log goes to the client that it is dropped on, and asks for its start if it has only uptimes", async ({ app }) => {
  await app.open(HEALTHY);
  await dropLog(app, readFileSync("tests/gclog/logs/go.log", "utf8"), "client-1");
  await expect(app.dialog.getByRole("combobox").locator("option:checked")).toHaveText("Client B");
  await app.dialog.getByLabel("Time of day when the process started").fill("09:30:00");
  await app.dialog.locator("button.primary").click();
  await expect(app.field("on")).toHaveValue("B");
  await expect(app.field("at")).toHaveValue(/^09:30:00/);
});

test("a file that is no GC log says so, and changes nothing", async ({ app }) => {
  await app.open();
  await dropLog(app, "GET /health 200\n", "client-0");
  await expect(app.dialog.getByRole("alert")).toContainText("GC log");
  await app.linked.toBe(OPENING);
});

test("the Why chain moves the playhead, and passes over a fault that did not matter", async ({ app }) => {
  await app.open(OPENING.replace("[expect]", '[[fault]]\nkind = "stall"\non = "B"\nat = "03:11:31"\nfor = "2s"\n\n[expect]'));
  const story = (await settled(app, "why")).locator(".story").first();
  await expect(story.getByRole("button")).toContainText([/renews for the last time/, /freezes for 42\.3 s/, /expires the key/, /^03:12:20/]);
  await expect(story.locator(".lines")).not.toContainText(/stall/i);
  await story.getByRole("button", { name: /expires the key/ }).click();
  await app.expectPlayhead("03:12:09");
});

test("the danger strip covers the starts that give a double hold", async ({ app }) => {
  await app.open(bundled("pause-after-renewal"));
  await app.handle("fault-0-body").click();
  const x = await app.scale("fault-0-body", 12, 36);
  const track = await app.handle("fault-0-body").boundingBox();
  /** The strip's top edge is a thin line just above the fault. */
  const isShaded = (seconds) =>
    app.canvas.evaluate((canvas, [x, top]) => {
      const thin = [...canvas.querySelectorAll("path, rect")].filter((shape) => {
        const box = shape.getBoundingClientRect();
        return Math.round(box.height) === 2 && Math.abs(box.top - top) < 6;
      });
      return thin.some((shape) => shape.isPointInFill(new DOMPoint(x - canvas.getBoundingClientRect().left, shape.getBBox().y + 1)));
    }, [x(seconds), track.y]);
  // A 24 s pause outlasts the lease from 6 s after each renewal.
  await expect.poll(() => isShaded(18)).toBe(true);
  expect([await isShaded(8), await isShaded(13), await isShaded(23), await isShaded(28)]).toEqual([true, false, false, true]);
  await app.type("at", "18s");
  await app.expectVerdict("double-hold");
});

test("a click on the risk map loads that case", async ({ app }) => {
  await app.open();
  const tab = await settled(app, "safety", "risk");
  const map = tab.getByRole("img", { name: "Risk map" });
  const clickBeside = async (tick) => {
    await expect(tab).not.toHaveAttribute("aria-busy");
    await map.scrollIntoViewIfNeeded();
    const box = await map.boundingBox();
    await app.page.mouse.click(box.x + box.width / 4, (await app.centre(map.getByText(tick, { exact: true }))).y);
  };
  await clickBeside("10 s");
  await app.expectVerdict("safe");
  await app.linked.toMatch(/for = "(9|10)\.?\d*s"/);
  await clickBeside("50 s");
  await app.expectVerdict("double-hold");
});

test("cards that hold come first, and one that breaks shows how", async ({ app, page }) => {
  await app.open();
  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy", { timeout: 30_000 });
  await expect(page.locator(".fix b")).toHaveText([/✓ Holds/, "Breaks at a 40.0 s pause", "Holds for writes, not calls", /^Breaks/]);
  await expect(page.locator(".fixes")).toContainText("up to 5 min");
  await page.locator(".fixes").getByRole("button", { name: "More…" }).click();
  await page.locator(".fix", { hasText: "Fencing token" }).getByRole("button", { name: "Show me" }).click();
  await expect(app.problem).toContainText("still gives a bad write");
  await expect(app.verdict).toContainText("synced twice");
  await app.linked.toContain('guard = "fencing"');
  await app.button("Undo").click();
  await expect(app.headline).toContainText("13.0 s");

  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy", { timeout: 30_000 });
  await page.getByRole("button", { name: "Lease 60 s" }).press("Enter");
  await expect(page.locator(".before")).toContainText("lock.lease = 60s");
});

test("cards keep their places under the focus", async ({ app, page }) => {
  await app.open(bundled("fleet"));
  const lease = page.getByRole("button", { name: "Lease 60 s" });
  await lease.focus();
  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy", { timeout: 50_000 });
  await expect(lease).toBeFocused();
  await app.verdict.focus();
  await expect(page.locator(".fix b").first()).toContainText("✓ Holds");
});

test("Break it for me finds the smallest fault, or says what it searched", async ({ app }) => {
  await app.open(HEALTHY);
  await app.button("Break it for me").click();
  await expect(app.problem).toContainText("The smallest fault found", { timeout: 30_000 });
  await app.expectVerdict("double-hold");
  await app.button("Undo").click();
  await app.expectVerdict("safe");

  await app.open('[[client]]\nname = "A"\nwork = "5s"\n');
  await app.button("Break it for me").click();
  await expect(app.problem).toContainText(/GC pause.*\d+ runs/i, { timeout: 30_000 });
  await app.expectVerdict("safe");
});

test("the Safety table streams in, exports, and opens the run behind a cell", async ({ app, page }) => {
  test.slow();
  await app.open(HEALTHY);
  const tab = await settled(app, "safety", "comparison", 150_000);
  const cells = (design) => tab.getByRole("row", { name: design }).getByRole("cell");
  await expect(cells(/^Your design/).nth(1)).toHaveText("✓ Holds");
  await expect(cells(/^etcd/).first()).toHaveText(/^Double hold from/);
  for (const [name, start] of [["Markdown", "# What breaks"], ["CSV", "design,settings,"], ["SVG", "<svg"]]) {
    const [download] = await Promise.all([page.waitForEvent("download"), tab.getByRole("button", { name, exact: true }).click()]);
    expect(readFileSync(await download.path(), "utf8").startsWith(start)).toBe(true);
  }
  await app.button("中文").click();
  await expect(cells(/^你的方案/).nth(1)).toHaveText("✓ 验证通过");
  await app.button("English").click();
  await tab.getByLabel("+ Design").selectOption("none");
  await expect(tab.getByRole("row", { name: /^No lock/ })).toBeVisible();
  await cells(/^SETNX/).nth(1).getByRole("button", { name: "Stuck" }).click();
  await app.expectVerdict("stuck");
  await expect(app.verdict).toBeInViewport();
  await app.button("Undo").click();
  await app.linked.toBe(HEALTHY);
});

test("a second module that cannot be loaded says so, and is tried again", async ({ page, site }) => {
  await page.route("**/leaseline-annex.js*", (route) => route.abort());
  await page.goto(site);
  await page.locator("[data-tab=code]").click();
  await expect(page.getByRole("alert")).toContainText("could not be loaded");
  await page.unrouteAll();
  await page.locator("[data-tab=code]").click();
  await expect(page.getByRole("tabpanel")).toContainText("getLock");
});

test("the checklist shows a fault for a finding", async ({ app }) => {
  await app.open(HEALTHY.replace('"set-nx"', '"setnx-expire"'));
  await app.expectVerdict("safe");
  const tab = await settled(app, "safety", "review");
  await expect(tab.locator(".finding", { hasText: "Four metrics" })).toContainText("increase(lock_lost_total");
  await tab.locator(".finding", { hasText: "Acquire is atomic" }).getByRole("button", { name: "Show me" }).click();
  await app.expectVerdict("stuck");
  await expect(app.problem).toContainText("in place of your faults and starts");
  await expect(app.verdict).toBeInViewport();
});

test("yearly odds grow with the fleet, and the recommended lease ends them", async ({ app }) => {
  await app.open();
  const tab = await settled(app, "safety", "odds");
  await expect(tab).toContainText("Yearly figures need pauses");
  await expect(tab).toContainText("Every seed ends the same way");
  await tab.getByRole("combobox", { name: "Pause profile" }).selectOption("g1");
  await expect(tab).toContainText("an assumption, not a measurement");
  const lost = async () => parseFloat(await tab.getByRole("row", { name: "Lost locks a year" }).locator("td").textContent());
  await expect(tab).not.toHaveAttribute("aria-busy", { timeout: 30_000 });
  const few = await lost();
  expect(few).toBeGreaterThan(0);
  await tab.getByLabel("Instances", { exact: true }).fill("100");
  await app.page.keyboard.press("Enter");
  await expect.poll(async () => Math.round((await lost()) / few), { timeout: 30_000 }).toBe(10);
  await expect(tab).not.toHaveAttribute("aria-busy", { timeout: 30_000 });
  await tab.getByRole("button", { name: /^Use a lease of/ }).click();
  await expect.poll(lost, { timeout: 30_000 }).toBe(0);
  await app.expectVerdict("safe");
});

test("a file with no ranges still has odds, from the election's own timing", async ({ app }) => {
  await app.open(`redis = { topology = "cluster", replication_lag = "1s" }
lock = { recipe = "set-nx", wait = "0s" }
client = [{ name = "A", work = "29s" }, { name = "B", start = "23s" }]
fault = [{ kind = "failover", at = "500ms" }]
`);
  const tab = await settled(app, "safety", "odds");
  await expect(tab).toContainText("Only the timing of libraries and elections varies here");
  const share = parseFloat(await tab.getByRole("row", { name: /^Double hold\b/ }).first().locator("td").textContent());
  expect(share).toBeGreaterThan(40);
  expect(share).toBeLessThan(65);
});
