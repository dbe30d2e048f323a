// Every export, from a scenario whose names are full of markup.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, exported, leaseline, test } from "./hosts.js";
import { OPENING } from "./scenarios.js";

const NAME = "<b>a&b</b>";
const MARKED_UP = OPENING.replaceAll('"A"', `"${NAME}"`)
  .replaceAll("order:sync:42", "]]></text>;#|`")
  .replace(/^title = .*/m, 'title = "</script><i>Title</i> | *x*"');

test.beforeEach(({ app }) => app.open(MARKED_UP));

test("the SVG stands alone, with a legend and alt text", async ({ app, browser }) => {
  const [path, headline] = [await exported(app, "SVG"), await app.headline.textContent()];
  expect(headline).toContain(NAME);
  expect(await app.dialog.getByLabel("Alt text").inputValue()).toContain(headline);
  expect(readFileSync(path, "utf8")).not.toMatch(/href|<style|<script|class=/);
  const viewer = await browser.newPage();
  await viewer.goto(pathToFileURL(path).href);
  await expect(viewer.locator("parsererror, b, i")).toHaveCount(0);
  expect(await viewer.locator("svg > title").textContent()).toBe(headline);
  await expect(viewer.locator("text", { hasText: "]]></text>" })).toBeVisible();
  await expect(viewer.locator("svg > g").last()).toContainText(/frozen/);
  await viewer.close();
});

test("the PNG is the SVG at twice its size", async ({ app, page }) => {
  const [, width, height] = readFileSync(await exported(app, "SVG"), "utf8").match(/width="(\d+)" height="(\d+)"/);
  const drawn = await page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const colours = new Set(new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer));
    return { size: [image.width, image.height], colours: colours.size };
  }, readFileSync(await exported(app, "PNG"), "base64"));
  expect(drawn.size).toEqual([2 * width, 2 * height]);
  expect(drawn.colours).toBeGreaterThan(100);
});

const TEXTS = {
  report: ["Incident report", (text) => {
    expect(text.match(/^## .*/gm)).toEqual(["## Timeline", "## Causes", "## Measures", "## Fixes compared", "## Scenario"]);
    expect(text.split("## Scenario")[0]).not.toMatch(/(?<!\\)</);
    expect(text).toContain(MARKED_UP);
  }],
  mermaid: ["Mermaid", (text) => {
    expect(text).toMatch(/^sequenceDiagram\n +participant p\d+ as #60;b#62;a#38;b/);
    expect(text).toContain("Double hold 13.0 s");
  }],
  trace: ["JSON", (text) => expect(JSON.stringify(JSON.parse(text))).toContain(JSON.stringify(NAME))],
};

for (const [format, [button, check]] of Object.entries(TEXTS)) {
  test(`the ${format} keeps names as text, and is what the command line writes`, async ({ app }, info) => {
    const text = readFileSync(await exported(app, button), "utf8");
    check(text);
    writeFileSync(info.outputPath("scenario.toml"), MARKED_UP);
    expect(leaseline("export", format, info.outputPath("scenario.toml")).output.trim()).toBe(text.trim());
  });
}

test("the offline file keeps names as text", async ({ app, browser }) => {
  const viewer = await browser.newPage();
  await viewer.goto(pathToFileURL(await exported(app, "one offline file")).href);
  await expect(viewer).toHaveTitle("</script><i>Title</i> | *x* · Leaseline");
  await expect(viewer.locator("[data-verdict] h2")).toContainText(NAME);
  await viewer.close();
});
