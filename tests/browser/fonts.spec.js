// Labels and controls fit in a wide font and in a narrow one, in the page and in exported pictures.
import { readFileSync } from "node:fs";
import { expect, exported, leaseline, test } from "./hosts.js";
import { BUNDLED, bundled } from "./scenarios.js";

/** Each names a font of Linux, then one of macOS and Windows. */
const FONTS = {
  wide: "'DejaVu Sans', Verdana",
  narrow: "'Liberation Sans Narrow', 'Arial Narrow'",
};
const ARIAL = "'Liberation Sans', Arial";
const LANGUAGES = ["en", "zh"];
const PHONE = { width: 360, height: 740 };
const DESKTOP = { width: 1440, height: 920 };

const titleOf = (text, lang) => text.match(new RegExp(`^title = .*\\b${lang} = "(.+?)"`, "m"))[1];

/** Runs in the page: labels that collide, leave the picture or spill out of their pill. */
function misplacedLabels(picture) {
  const SLACK = 1;
  const PILL_TEXT = "rect[height='20']:not([stroke]) + text";
  const frame = picture.getBoundingClientRect();
  const labels = [...picture.querySelectorAll("text")].map((element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return { element, text: element.textContent, left, right, middle: (top + bottom) / 2 };
  });
  const sticksOut = (label, box) => label.left < box.left - SLACK || label.right > box.right + SLACK;
  const collide = (a, b) => a.left < b.right - SLACK && b.left < a.right - SLACK && Math.abs(a.middle - b.middle) < 9;
  return labels.flatMap((label, index) => {
    const pill = label.element.matches(PILL_TEXT) && label.element.previousElementSibling;
    const under = labels.slice(0, index).filter((other) => collide(label, other));
    const flaws = under.map((other) => `overlaps "${other.text}"`);
    if (sticksOut(label, frame)) flaws.push("leaves the picture");
    if (pill && sticksOut(label, pill.getBoundingClientRect())) flaws.push("spills out of its pill");
    return flaws.map((flaw) => `"${label.text}" ${flaw}`);
  });
}

/** Runs in the page: labels that are squeezed or stretched by more than a share of their width, and a pixel. */
function distortedLabels(picture, share) {
  const copy = picture.cloneNode(true);
  const labels = [...copy.querySelectorAll("text")];
  const given = labels.map((label) => Number(label.getAttribute("textLength")));
  labels.forEach((label) => label.removeAttribute("textLength"));
  picture.after(copy);
  const natural = labels.map((label) => label.getComputedTextLength());
  copy.remove();
  return labels.flatMap((label, index) => {
    const isDistorted = Math.abs(given[index] - natural[index]) > share * natural[index] + 1;
    return isDistorted ? `"${label.textContent}" is ${given[index]} px wide, not ${natural[index]}` : [];
  });
}

/** Runs in the page: text that its box cuts off or does not contain, and boxes that leave the screen. */
function clippedControls() {
  const context = document.createElement("canvas").getContext("2d");
  const textOf = (element) => element.selectedOptions?.[0]?.text ?? element.textContent;
  const isClipped = (element) => {
    if (!element.matches("select")) return element.scrollWidth > element.clientWidth + 1;
    const ARROW_AND_PADDING = 22;
    context.font = getComputedStyle(element).font;
    return context.measureText(textOf(element)).width + ARROW_AND_PADDING > element.clientWidth;
  };
  const boxes = "button, .button, select, label, .row > span, .goal, .card, .bar, .palette, h1, h2, p, dt, dd, dialog";
  const shown = [...document.querySelectorAll(boxes)].filter((element) => element.clientWidth > 1);
  const clipped = shown.filter(isClipped).map((element) => `${element.localName}.${element.className}: ${textOf(element)}`);
  return document.documentElement.scrollWidth > innerWidth ? [...clipped, "the page scrolls sideways"] : clipped;
}

/** Makes a font the page's own from the start, as on a machine whose default it is. */
function useFont(page, family) {
  return page.addInitScript((family) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`:root { font-family: ${family}, 'Noto Sans CJK SC', sans-serif !important; }`);
    document.adoptedStyleSheets = [sheet];
  }, family);
}

/** Shows an SVG file as a machine does that has only this font, and returns the picture. */
async function view(page, svg, family) {
  await page.setContent(svg.replace(/font-family="[^"]*"/, `font-family="${family}, 'Noto Sans CJK SC', sans-serif"`));
  return page.locator("svg");
}

test("the wide font is wide, and the narrow one narrow", async ({ page }) => {
  const widthIn = (family) =>
    page.evaluate((family) => {
      const context = document.createElement("canvas").getContext("2d");
      context.font = `600 120px ${family}`;
      return context.measureText("Double hold 13.0 s").width;
    }, family);
  const arial = await widthIn(ARIAL);
  expect(await widthIn(FONTS.wide)).toBeGreaterThan(1.15 * arial);
  expect(await widthIn(FONTS.narrow)).toBeLessThan(0.85 * arial);
});

for (const [font, family] of Object.entries(FONTS)) {
  for (const lang of LANGUAGES) {
    test.describe(`in a ${font} font, in ${lang}`, () => {
      test.beforeEach(({ page }) => useFont(page, family));

      test("every bundled scenario fits the page, with its letters in their own shape", async ({ app, page }) => {
        test.slow();
        for (const id of BUNDLED) {
          // Only the fragment changes, so the page opens the scenario without loading again.
          await app.open(bundled(id), `?lang=${lang}`);
          await expect(page).toHaveTitle(`${titleOf(bundled(id), lang)} · Leaseline`);
          for (const screen of [DESKTOP, PHONE]) {
            await page.setViewportSize(screen);
            await app.laidOut();
            const place = `${id} at ${screen.width} px`;
            expect.soft(await app.canvas.evaluate(misplacedLabels), place).toEqual([]);
            expect.soft(await app.canvas.evaluate(distortedLabels, 0.02), place).toEqual([]);
            expect.soft(await page.evaluate(clippedControls), place).toEqual([]);
          }
        }
      });

      for (const screen of [DESKTOP, PHONE]) {
        test(`at ${screen.width} px, every tab fits, and so does the risk map`, async ({ app, page }) => {
          test.slow();
          await page.setViewportSize(screen);
          for (const id of ["gc-pause-42s", "redlock-restart", "fleet"]) {
            await page.goto("about:blank");
            await app.open(bundled(id), `?lang=${lang}`);
            for (const tab of await page.locator("[data-tab]").all()) {
              await tab.click();
              await expect(page.getByRole("tabpanel")).not.toHaveText(/Loading|加载中/);
              const place = `${id}, ${await tab.getAttribute("data-tab")}`;
              expect.soft(await page.evaluate(clippedControls), place).toEqual([]);
            }
            const map = (await app.tab("safety")).locator("svg.map");
            expect.soft(await map.evaluate(misplacedLabels), id).toEqual([]);
          }
        });
      }
    });
  }
}

for (const lang of LANGUAGES) {
  test(`every bundled scenario's SVG in ${lang} fits in any font, and keeps its letters' shape in Arial`, async ({ page }, info) => {
    test.slow();
    const file = info.outputPath("picture.svg");
    const commands = BUNDLED.map((id) => ["render", `scenarios/${id}.toml`]);
    for (const command of [...commands, ["sweep", "scenarios/gc-pause-42s.toml", "--steps", "20x10"]]) {
      expect(leaseline(...command, "--lang", lang, "-o", file).status).toBe(0);
      const svg = readFileSync(file, "utf8");
      for (const family of Object.values(FONTS)) {
        const picture = await view(page, svg, family);
        expect.soft(await picture.evaluate(misplacedLabels), `${command} in ${family}`).toEqual([]);
      }
      const picture = await view(page, svg, ARIAL);
      expect.soft(await picture.evaluate(distortedLabels, 0.04), `${command}`).toEqual([]);
    }
  });
}

test("a picture that is exported from the page does not depend on the page's font", async ({ app, context }) => {
  const pictures = [];
  for (const family of Object.values(FONTS)) {
    await useFont(app.page, family);
    await app.page.goto("about:blank");
    await app.open();
    pictures.push(readFileSync(await exported(app, "SVG"), "utf8"));
  }
  expect(pictures[0]).toBe(pictures[1]);
  const picture = await view(await context.newPage(), pictures[0], FONTS.wide);
  expect(await picture.evaluate(misplacedLabels)).toEqual([]);
});
