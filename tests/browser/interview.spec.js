// The interviewer's task, and what a candidate must never see.
import { App } from "./app.js";
import { expect, filesOf, sharedLink, test, valuesOf } from "./hosts.js";
import { OPENING, textOf } from "./scenarios.js";

const QUESTIONS = filesOf("questions");
const STOCK = QUESTIONS.find(({ name }) => name.includes("stock")).text;
/** Words that only the result of a run brings to the page. */
const OUTCOME = /both held|overwrit|expires|owner [A-Z]|still believes|already gone|renewed|waits for the lock|jobs? finished|data-verdict|PTTL/;

async function visitor(context, app, link) {
  const other = new App(await context.newPage(), app.site);
  await other.page.goto(link);
  await other.laidOut();
  return other;
}

test("an interviewer sends a question, hears a prediction, reveals, has it fixed and adds a failover", async ({ app, context }) => {
  await app.open();
  await app.button("Share").click();
  await app.dialog.getByLabel("As a question").check();
  const candidate = await visitor(context, app, await sharedLink(app));
  await expect(candidate.label("GC pause")).toBeVisible();
  await expect(candidate.button("Reveal")).toHaveCount(0);
  await candidate.button("Safe").click();
  await candidate.page.getByLabel("Your reasoning").fill("The watchdog <b>renews</b> it.");
  await candidate.page.keyboard.press("Enter");
  await expect(candidate.verdict).toHaveCount(0);
  await candidate.button("Get a link to my answer").click();

  const answered = await visitor(context, app, await sharedLink(candidate));
  await expect(answered.button("Safe")).toHaveAttribute("aria-pressed", "true");
  await expect(answered.page.getByLabel("Your reasoning")).toHaveValue("The watchdog <b>renews</b> it.");

  await app.dialog.getByLabel("Give the candidate a Reveal button").check();
  const together = await visitor(context, app, await sharedLink(app));
  await together.button("Safe").click();
  await together.button("Reveal").click();
  await expect(together.headline).toHaveText("A and B both held the lock for 13.0 s");
  await expect(together.page.locator(".question")).toContainText("Predicted: Safe");
  await together.type("lease", "90s", "lock");
  await together.expectVerdict("safe");

  await together.chip("failover").click();
  await together.type("at", "03:11:30");
  await together.type("down_after", "5s");
  await together.field("sync").selectOption("false");
  await together.type("replication_lag", "2s");
  await together.expectVerdict("double-hold");
  await expect(await together.tab("why")).toContainText(/failover/i);
});

for (const { name, text } of QUESTIONS) {
  test(`${name} leaks nothing to the candidate`, async ({ app, context }) => {
    const secrets = ["title", "about", "notes"].flatMap((key) => valuesOf(text, `${key}\\.(?:en|zh)`));
    expect(secrets).toHaveLength(6);
    await app.open(`# Remember: the answer is in here.\n${text}`);
    expect(await app.page.content()).toMatch(OUTCOME);
    await app.button("Share").click();
    const link = await sharedLink(app);
    expect(textOf(link)).not.toMatch(/Remember|\[expect\]|\[\[step\]\]|^(title|about|notes|follow_ups|level)\b/m);

    const candidate = await visitor(context, app, link);
    await expect(candidate.page).toHaveTitle("Question · Leaseline");
    await expect(candidate.page.locator(".question")).toContainText(valuesOf(text, "prompt.en")[0]);
    const seen = [textOf(link)];
    for (const key of ["f", ".", "Space", "Control+z", "p", "PageDown", "Escape"]) {
      await candidate.page.keyboard.press(key);
      seen.push(await candidate.page.content());
    }
    await candidate.button("中文").click();
    seen.push(await candidate.page.content());
    const everything = seen.join().replaceAll(valuesOf(text, "prompt.en")[0], "");
    expect(everything.match(OUTCOME)).toBeNull();
    expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  });
}

test("two questions that differ only in their outcome are drawn alike", async ({ app, page }) => {
  const drawn = [];
  for (const lease of ["30s", "90s"]) {
    await page.goto("about:blank");
    await app.open(`${OPENING.replace("[lock]", `[lock]\nlease = "${lease}"\nwatchdog = true`)}\n[question]\nhidden = true\n`);
    await app.button("Fit").click();
    drawn.push(await app.canvas.innerHTML());
  }
  expect(drawn[0]).toContain("GC pause");
  expect(drawn[0]).toEqual(drawn[1]);
});

test("notes and follow-ups never appear in Present mode", async ({ app, page }) => {
  const notes = /does not blame Redis|Would a longer lease help/;
  await app.open(STOCK);
  await expect(page.locator("body")).toContainText(notes);
  await app.button("Present").click();
  await expect(app.button("Stop presenting")).toBeVisible();
  expect(await page.content()).not.toMatch(notes);
  await app.button("Hide the outcome").click();
  await expect(app.verdict).toHaveCount(0);
  expect(await page.content()).not.toMatch(notes);
  await page.keyboard.press("PageDown");
  await app.expectVerdict("bad-write");
  expect(await page.content()).not.toMatch(notes);
});
