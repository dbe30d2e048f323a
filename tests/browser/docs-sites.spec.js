// The docs author's task, on a real MkDocs site and a real mdBook. Their settings are read from docs/embedding.md.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, leaseline, test } from "./hosts.js";
import { HEALTHY } from "./scenarios.js";
import { CSP } from "./server.js";

const MANUAL = readFileSync("docs/embedding.md", "utf8");
/** The code block that follows a file's name in the manual. */
const recipe = (file) => MANUAL.split(`\`${file}\`:\n\n`)[1].match(/^```\w+\n(.*?)```/s)[1];

const CLAIM = MANUAL.match(/```leaseline\n.*?```/s)[0];
const PAUSE = `# Pause\n\n[Onward](healthy.md)\n\n${CLAIM}\n`;
const HEALTHY_PAGE = `# Healthy\n\n\`\`\`leaseline\n${HEALTHY}\`\`\`\n`;

const embedded = (page) => page.frameLocator("leaseline-timeline iframe");
const expectVerdict = (page, word) => expect(embedded(page).locator("[data-verdict]")).toHaveAttribute("data-verdict", word);
const expectTheme = (page, theme) => expect(embedded(page).locator("html")).toHaveAttribute("data-theme", theme);

async function mkdocs(host, settings) {
  const files = { "docs/index.md": PAUSE, "docs/healthy.md": HEALTHY_PAGE };
  const { folder, url } = await host.serve(files, { app: "docs/leaseline", root: "site", headers: {} });
  writeFileSync(join(folder, "mkdocs.yml"), `site_name: Locks\nsite_url: ${url}\n${recipe("mkdocs.yml")}${settings}`);
  execFileSync("mkdocs", ["build", "--quiet", "--strict"], { cwd: folder, stdio: "pipe" });
  return { folder, url };
}

test("an author puts a scenario in Material for MkDocs, and CI holds it to its claim", async ({ host, page }) => {
  const { folder, url } = await mkdocs(host, `theme:
  name: material
  font: false
  features: [navigation.instant]
  palette:
    - { scheme: default, toggle: { icon: material/brightness-7, name: Go dark } }
    - { scheme: slate, toggle: { icon: material/brightness-4, name: Go light } }
`);
  await page.goto(url, { waitUntil: "networkidle" });
  await expectVerdict(page, "double-hold");
  await expect(page.locator("article pre")).toBeHidden();
  await page.getByTitle("Go dark").click();
  await expectTheme(page, "dark");
  await page.evaluate(() => (window.isSamePage = true));
  await page.getByRole("link", { name: "Onward" }).click();
  await expectVerdict(page, "safe");
  await expectTheme(page, "dark");
  await page.goBack();
  await expectVerdict(page, "double-hold");
  expect(await page.evaluate(() => window.isSamePage)).toBe(true);

  const source = join(folder, "docs/index.md");
  expect(leaseline("check", source)).toEqual({ status: 0, output: expect.stringContaining("1 passed") });
  expect(leaseline("render", source).output).toContain(`<title>${await embedded(page).locator("[data-verdict] h2").textContent()}</title>`);
  writeFileSync(source, PAUSE.replace('for = "42s"', 'for = "12s"'));
  const line = PAUSE.split("\n").findIndex((text) => text.startsWith("double_hold")) + 1;
  expect(leaseline("check", source)).toEqual({ status: 1, output: expect.stringContaining(`index.md:${line}: double_hold is 0 s`) });
});

test("MkDocs with its own theme shows a fence on a nested page", async ({ host, page }) => {
  const { url } = await mkdocs(host, "theme: { name: mkdocs, highlightjs: false }\n");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(`${url}healthy/`);
  await expectVerdict(page, "safe");
  await expectTheme(page, "light");
});

test("mdBook shows a fence in its own theme, served or from the disk", async ({ host, page }) => {
  const files = {
    "book.toml": '[book]\ntitle = "Locks"\n',
    "theme/head.hbs": recipe("theme/head.hbs"),
    "src/SUMMARY.md": "- [Pause](part/pause.md)\n- [Healthy](part/healthy.md)\n",
    "src/part/pause.md": PAUSE,
    "src/part/healthy.md": `<div class="leaseline-editable">\n\n${HEALTHY_PAGE}\n</div>\n`,
  };
  const { folder, url } = await host.serve(files, { app: "src/leaseline", root: "book", headers: {} });
  execFileSync("mdbook", ["build"], { cwd: folder, stdio: "pipe" });
  await page.goto(`${url}part/pause.html`);
  await expectVerdict(page, "double-hold");
  await expect(page.locator("main pre")).toBeHidden();
  await page.getByRole("button", { name: "Change theme" }).click();
  await page.getByRole("menuitem", { name: "Navy" }).click();
  await expectTheme(page, "dark");
  await page.getByRole("link", { name: "Onward" }).click();
  await expectVerdict(page, "safe");
  await expect(embedded(page).locator("[data-chip]").first()).toBeVisible();

  const reader = await page.context().browser().newPage();
  await reader.goto(pathToFileURL(join(folder, "book/part/pause.html")).href);
  await expectVerdict(reader, "double-hold");
  await reader.close();
});

test("the manual gives the CSP that these tests run under", () => {
  expect(readFileSync("docs/hosting.md", "utf8")).toContain(`Content-Security-Policy: ${CSP}\n`);
});
