// axe on the main screens and dialogs, in both themes.
import { AxeBuilder } from "@axe-core/playwright";
import { expect, filesOf, test } from "./hosts.js";
import { OPENING } from "./scenarios.js";

for (const [theme, lang] of [["light", "en"], ["dark", "zh"]]) {
  const query = `?theme=${theme}&lang=${lang}`;

  /** `within` spares axe the parts that an earlier audit saw. */
  async function audit(page, name, within = "html") {
    await expect(page.locator("[aria-busy], [data-outdated]")).toHaveCount(0, { timeout: 120_000 });
    // Preloading would fetch the style sheets again, and legacy mode opens no second page.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false, resultTypes: ["violations"] }).include(within).analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect.soft(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`)), name).toEqual([]);
  }

  test(`the editor and its tabs, ${theme}`, async ({ app, page }) => {
    test.slow();
    await app.open(undefined, query);
    await app.handle("fault-0-body").click();
    await audit(page, "editor");
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await audit(page, await tab.textContent(), "[role=tabpanel]");
    }
    await page.locator(".fix").first().click();
    await audit(page, "before and after", ".below");
  });

  test(`the dialogs, ${theme}`, async ({ app, page }) => {
    test.slow();
    await app.open(undefined, query);
    const button = (name) => () => page.locator(".masthead").getByRole("button", { name }).click();
    const dialogs = {
      scenarios: [() => app.openPicker(), () => app.dialog.locator("section button").first().waitFor()],
      lessons: [button(/^(Lessons|课程)/), () => app.dialog.locator("section button").first().waitFor()],
      export: [button(/^(Export|导出)/)],
      share: [button(/^(Share|分享)/), () => app.dialog.getByRole("textbox").fill("docs.example")],
      keys: [() => page.keyboard.press("?")],
      log: [
        button(/gc\.log/),
        () => app.dialog.locator("[type=file]").setInputFiles("tests/gclog/logs/go.log"),
        () => app.dialog.getByRole("combobox").waitFor(),
      ],
    };
    for (const [name, steps] of Object.entries(dialogs)) {
      for (const step of steps) await step();
      await audit(page, name, "dialog");
      await page.keyboard.press("Escape");
    }
  });

  test(`lessons, questions and embeds, ${theme}`, async ({ app, page }) => {
    test.slow();
    await app.open(filesOf("lessons")[4].text, query);
    await audit(page, "prediction");
    for (const key of ["p", "PageDown", "PageDown", "PageDown"]) await page.keyboard.press(key);
    await audit(page, "presented exercise");
    await page.keyboard.press("Escape");
    await app.open(filesOf("questions")[0].text, query);
    await audit(page, "interviewer", ".main");
    await app.open(`${OPENING}\n[question]\nhidden = true\n`, query);
    await audit(page, "candidate");
    await app.open(OPENING, `${query}&embed=edit`);
    await audit(page, "embed");
  });
}
