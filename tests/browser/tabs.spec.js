import { expect, test } from "./fixtures.js";
import { bundled, OPENING } from "./scenarios.js";

test("the command log is filtered, and linked to the playhead both ways", async ({ app }) => {
  await app.open();
  const tab = await app.tab("redis");
  await expect(tab.locator("[aria-current]")).toContainText(/03:12:24.*renew.*\(integer\) 0/);
  await tab.getByLabel("Filter").fill("B acquire");
  await tab.getByRole("button", { name: "<acquire>" }).click();
  await app.expectPlayhead("03:12:20");
  await tab.getByLabel("Filter").fill("FLUSHALL");
  await expect(tab).toContainText("No command matches");
});

async function ask(tab, command) {
  await tab.getByLabel("redis-cli").fill(command);
  await tab.getByLabel("redis-cli").press("Enter");
  return tab.getByRole("log").locator("pre").last();
}

test("the console answers as Redis would at the playhead, and a write becomes a fault", async ({ app }) => {
  await app.open();
  const tab = await app.tab("redis");
  await expect(await ask(tab, "HGETALL order:sync:42")).toContainText('1) "B:1"');
  await expect(await ask(tab, "GET order:sync:42")).toContainText("WRONGTYPE");
  await expect(await ask(tab, "scan 0")).toContainText('"order:sync:42"');
  await expect(await ask(tab, "PTTL")).toContainText("wrong number of arguments");
  await app.expectNothingToUndo();
  await expect(await ask(tab, "DEL order:sync:42")).toContainText("(integer) 1");
  await expect(app.label("DEL order:sync:42")).toBeVisible();
  await app.linked.toContain('run = "DEL order:sync:42"');
  await expect(await ask(tab, "PTTL order:sync:42")).toContainText("(integer) -2");
});

test("the console reaches any node", async ({ app }) => {
  await app.open(bundled("redlock-restart"));
  const tab = await app.tab("redis");
  await expect(await ask(tab, "GET leader:billing")).toContainText(/r1>.*"A/s);
  await tab.getByLabel("Node").selectOption({ label: "r3" });
  await expect(await ask(tab, "GET leader:billing")).toContainText(/r3>.*"B/s);
});

test("Metrics says which alerts fired and when", async ({ app }) => {
  await app.open();
  const tab = await app.tab("metrics");
  await expect(tab.getByRole("row", { name: "Failover" })).toContainText("silent");
  await expect(tab.getByRole("row", { name: /^Lock lost/ }).first()).toContainText("too late");
  await tab.getByRole("row", { name: "Lock expired" }).getByRole("button").click();
  await app.expectPlayhead("03:12:09");
});

test("Metrics compares spinning with waiting for the message", async ({ app }) => {
  await app.open(bundled("long-job-renewed"));
  const tab = await app.tab("metrics");
  const commands = async (name) => Number((await tab.getByRole("row", { name }).innerText()).match(/(\d+) commands/)[1]);
  expect(await commands("Spinning")).toBeGreaterThan(10 * (await commands("Waiting for the unlock message")));
});

test("Code follows the settings, and shows the Lua", async ({ app }) => {
  await app.open();
  const tab = await app.tab("code");
  await expect(tab).toContainText(/getLock\("order:sync:42"\).*redis\.call/s);
  await app.field("recipe", "lock").selectOption("redis-py");
  await app.type("lease", "17s", "lock");
  await expect(tab).toContainText("timeout=17");
});

test("the arrows move along the tab bar, and leave the selection alone", async ({ app, page }) => {
  await app.open();
  await app.handle("fault-0-body").click();
  await app.tab("why");
  for (const key of ["ArrowLeft", "Backspace"]) await page.keyboard.press(key);
  await expect(page.getByRole("tab", { name: "Scenario" })).toBeFocused();
  await expect(app.source).toHaveValue(OPENING);
});
