import { expect, test } from "./fixtures.js";
import { bundled, HEALTHY, OPENING } from "./scenarios.js";

test("typed values rerun the scenario, and a bad one stays in its box with the cause", async ({ app }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  await app.type("for", "12");
  await expect(app.problem).toContainText("needs a unit");
  await expect(app.field("for")).toHaveValue("12");
  await expect(app.field("for")).toHaveAttribute("aria-invalid", "true");
  await app.type("for", "12s");
  await app.expectVerdict("safe");
  await expect(app.problem).toHaveCount(0);
  await expect(app.status).toContainText("still left on the lease");
});

test("shortcuts are off while typing", async ({ app }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  await app.field("for").click();
  for (const key of ["End", "Backspace", "ArrowLeft", "?", "Delete"]) await app.field("for").press(key);
  await expect(app.field("for")).toHaveValue("42.?");
  await expect(app.dialog).toHaveCount(0);
  await app.expectNothingToUndo();
});

test("what is typed is kept when the next thing done is a click on the timeline", async ({ app }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  await app.field("for").fill("10s");
  await app.handle("client-1-body").click();
  await app.linked.toBe(OPENING.replace("42.3s", "10s"));
  await expect(app.field("name")).toHaveValue("B");
});

test("clients are added, renamed and removed, and their faults follow", async ({ app }) => {
  await app.open();
  await app.moreChips();
  await app.button("+ Client").click();
  await expect(app.field("name")).toHaveValue("C");
  await app.handle("client-0-header").click();
  await app.type("name", "订单服务");
  await app.linked.toContain('on = "订单服务"');
  await expect(app.headline).toContainText("订单服务");
  await app.type("name", "B");
  await expect(app.problem).toContainText("B");
  await app.panel("selection").getByRole("button", { name: "Remove" }).last().click();
  await app.linked.not.toMatch(/订单服务|\[\[fault/);
  await expect(app.handle("client-2-header")).toHaveCount(0);
});

test("a job's steps are added, reordered, timed and removed", async ({ app }) => {
  await app.open();
  await app.handle("client-0-header").click();
  const editor = app.panel("selection").locator('[data-key="steps"]');
  const step = (index) => editor.getByRole("listitem").nth(index);
  await editor.getByLabel("Add a step").selectOption("check");
  await app.linked.toContain('steps = ["lock", "read", "work", "check", "call ERP", "write", "unlock"]');
  await expect(editor.getByLabel("Add a step")).toHaveValue("");
  await expect(app.verdict).not.toContainText("twice");
  await step(3).getByLabel("Move earlier").click();
  await step(3).getByLabel("Length").fill("20s");
  await step(3).getByLabel("Length").press("Enter");
  await step(1).getByLabel("Remove").click();
  await app.linked.toContain('steps = ["lock", "check", "work 20s", "call ERP", "write", "unlock"]');
});

test("a guard stops the bad write and leaves the overlap", async ({ app }) => {
  await app.open();
  await expect(app.label("synced twice")).toBeVisible();
  await app.moreSettings();
  await app.field("guard", "lock").selectOption("fencing");
  await expect(app.label("write refused, token 1")).toBeVisible();
  await app.expectVerdict("double-hold");
});

test("a quorum lock says that it has no sound token, and offers a sequencer", async ({ app }) => {
  await app.open();
  await app.field("recipe", "lock").selectOption("redlock");
  await app.moreSettings();
  await app.field("guard", "lock").selectOption("fencing");
  await expect(app.panel("lock")).toContainText("no sound token");
  await app.field("token", "lock").selectOption("sequencer");
  await expect(app.panel("lock")).not.toContainText("no sound token");
});

test("an impossible setting names its cause and offers the change that allows it", async ({ app }) => {
  await app.open(bundled("failover-loses-lock"));
  await app.field("topology", "lock").selectOption("single");
  await expect(app.problem).toContainText("a failover needs a replica");
  await app.problem.getByRole("button", { name: "Remove the faults that no longer fit" }).click();
  await app.expectVerdict("safe");

  await app.field("topology", "lock").selectOption("independent");
  await app.problem.getByRole("button", { name: "Close" }).click();
  await expect(app.field("topology", "lock")).toHaveValue("single");
});

test("a typed failover on a single node offers Sentinel", async ({ app }) => {
  await app.open(`${HEALTHY}\n[[fault]]\nkind = "failover"\nat = "5s"\n`);
  await app.problem.getByRole("button", { name: "Switch to Sentinel" }).click();
  await expect(app.label("Failover")).toBeVisible();
  await expect(app.source).toHaveValue(/topology = "sentinel"/);
});

test("a recipe is marked as checked only for the versions that were run", async ({ app, page }) => {
  await app.open();
  await expect(page.locator(".fidelity")).toHaveText("✓ Checked against real Redisson 3.27.2");
  await app.moreSettings();
  await page.getByLabel("Version", { exact: true }).fill("3.15.0");
  await page.keyboard.press("Enter");
  await expect(page.locator(".fidelity")).toHaveText(/^Redisson 3\.15\.0 is modelled from its source\. These were run: 3\.10\.3, .*4\.9\.0$/);
});

test("a session that the server would cap says so beside the settings", async ({ app, page }) => {
  await app.open(`lock = { recipe = "zookeeper", lease = "80s" }\nclient = [{ name = "A" }]`);
  await expect(page.locator(".objection")).toContainText("40 s");
  await expect(page.locator(".fidelity")).toHaveText("✓ Checked against real Curator 5.9.0");
});

test("Ctrl+Z in a box takes the run back with it", async ({ app, page }) => {
  await app.open();
  await app.type("lease", "90s", "lock");
  await app.expectVerdict("safe");
  await page.keyboard.press("Control+z");
  await app.expectVerdict("double-hold");
  await expect(app.field("lease", "lock")).toHaveValue("");
});

test("a lease has its library's own name", async ({ app }) => {
  await app.open();
  await expect(app.panel("lock")).toContainText("lockWatchdogTimeout");
  await app.field("watchdog", "lock").selectOption("false");
  await expect(app.panel("lock")).toContainText("leaseTime");
});

test("a click that ends typing still reaches what it was aimed at", async ({ app, page }) => {
  await app.open();
  await app.field("lease", "lock").fill("60s");
  await page.locator('[data-tab="scenario"]').click({ delay: 100 });
  await expect(app.source).toHaveValue(/lease = "60s"/);
  await app.expectVerdict("safe");
});

test("after a click elsewhere, keys leave the selection alone", async ({ app, page }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  await app.headline.click();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Backspace");
  await app.expectNothingToUndo();
  await app.handle("fault-0-body").click();
  await page.keyboard.press("Backspace");
  await app.expectVerdict("safe");
});
