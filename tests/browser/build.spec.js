// What holds for the build as a whole: its size, its agreement with the command line, and its endurance.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, SITE, test } from "./fixtures.js";
import { BUNDLED, bundled, fragmentOf, OPENING } from "./scenarios.js";

const COMMAND_LINE = process.env.LEASELINE_BIN ?? "target/debug/leaseline";

test("the first screen downloads at most 700,000 bytes, gzipped", async ({ app, page, site }) => {
  const files = new Set();
  page.on("request", (request) => files.add(request.url().slice(site.length) || "index.html"));
  await app.open();
  await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy");
  expect([...files].join()).toContain(".wasm");
  const sizes = [...files].map((file) => gzipSync(readFileSync(join(SITE, file)), { level: 9 }).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(700_000);
});

test("the cards that the build rated are those that the page finds", async ({ app, page }) => {
  const rated = async (text) => {
    await app.open(text);
    await page.locator(".fixes").getByRole("button", { name: "More…" }).click();
    await expect(page.locator(".fixes")).not.toHaveAttribute("aria-busy");
    return page.locator(".fixes").innerText();
  };
  const prepared = await rated(OPENING);
  await page.goto("about:blank");
  expect(await rated(`${OPENING}# Other text, so the page searches.\n`)).toBe(prepared);
});

test("any link's verdict, timeline and stage show without the second module", async ({ app, page }) => {
  await page.route("**/leaseline-annex*", () => {});
  await app.open(bundled("lock-inside-transaction"));
  await app.expectVerdict("bad-write");
  await expect(app.stage).toContainText("tx.commit()");
  await expect(page.locator(".fixes")).toHaveAttribute("aria-busy");
});

test("a panic's message and place reach the console and the rescue screen", async ({ page, site }) => {
  const errors = [];
  page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
  // The page counts on message channels for its background work.
  await page.addInitScript(() => {
    window.MessageChannel = class {
      constructor() {
        throw new Error("out of order");
      }
    };
  });
  await page.goto(site + fragmentOf(OPENING));
  const panic = /panicked at src\/web\/[a-z_/]+\.rs:\d+:\d+:\s+every browser with WebAssembly has message channels/;
  await expect(page.locator(".rescue pre")).toHaveText(panic);
  await expect(page.locator(".rescue textarea")).toHaveValue(OPENING);
  expect(errors[0]).toMatch(panic);
});

test("wasm and native agree on every bundled scenario", async ({ app, page, site }) => {
  test.slow();
  await app.open();
  const tab = await app.tab("metrics");
  const shown = (panel) =>
    [...panel.querySelectorAll("tr:has(th code)")].map(
      (row) => `${row.querySelector("code").textContent} ${row.querySelector("td").textContent}`,
    );
  for (const id of BUNDLED) {
    const printed = execFileSync(COMMAND_LINE, ["run", "--lang", "en", `scenarios/${id}.toml`], { encoding: "utf8" });
    const [headline, detail] = printed.split("\n");
    const measures = [...printed.matchAll(/^ {2}([a-z][a-z_0-9]+) +(.+)$/gm)].map(([, name, value]) => `${name} ${value}`);
    expect(measures.length).toBeGreaterThan(10);
    await page.goto(site + fragmentOf(bundled(id)));
    await expect.poll(() => tab.evaluate(shown), { message: id }).toEqual(measures);
    await expect(app.headline).toHaveText(headline);
    await expect(app.verdict).toContainText(detail);
  }
});

/** Runs in the page, with events made there, because thousands of real ones would take minutes. */
async function editAtRandom({ seed, count }) {
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const pick = (list) => list[random(list.length)];
  const send = async (target, event) => {
    target?.dispatchEvent(event);
    await new Promise((resume) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resume;
      port2.postMessage(0);
    });
  };
  const key = (key, shiftKey) => send(all("svg.canvas")[0], new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
  const point = (target, type, clientX, clientY) =>
    send(target, new PointerEvent(type, { clientX, clientY, isPrimary: true, pointerId: 1, bubbles: true }));
  const drag = async (target) => {
    const [from, canvas] = [target, all("svg.canvas")[0]].map((element) => element.getBoundingClientRect());
    const [x, y] = [canvas.x + 140 + random(Math.floor(canvas.width * 0.6)), canvas.y + random(Math.floor(canvas.height))];
    await point(target, "pointerdown", from.x + from.width / 2, from.y + from.height / 2);
    await point(window, "pointermove", x, y);
    await point(window, "pointerup", x, y);
  };
  const set = (field) => {
    const typed = ["", "2s", "9s", "45s", "1s..4s", "oops", "<b>"];
    field.value = field.options ? pick([...field.options]).value : pick(typed);
    field.dispatchEvent(new Event("input", { bubbles: true }));
    return send(field, new Event("change", { bubbles: true }));
  };
  const edits = [
    () => drag(pick(all("[data-chip]"))),
    () => drag(pick(all('[data-handle$="body"], [data-handle$="end"], [data-handle$="header"]'))),
    () => set(pick(all("label[data-key] :is(input, select)"))),
    () => key(pick(["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", ".", ",", "f"]), random(2) === 0),
  ];
  const remove = (target) => send(target, new KeyboardEvent("keydown", { key: "Delete", bubbles: true }));
  for (let done = 0; done < count; done++) {
    // Additions are taken away again, so that the scenario stays the same size.
    const added = all('[data-handle^="fault"][tabindex], [data-handle^="change"][tabindex]');
    await (added.length > 3 ? remove(pick(added)) : pick(edits)());
  }
}

test("500 random edits do not panic, and undo leads back", async ({ app, page }) => {
  test.slow();
  await app.open();
  await app.tab("scenario");
  await page.evaluate(editAtRandom, { seed: 42, count: 500 });
  const steps = await app.button("Undo").evaluate(async (undo) => {
    let steps = 0;
    for (; !undo.disabled; steps++) {
      undo.click();
      await new Promise(setTimeout);
    }
    return steps;
  });
  await expect(app.source).toHaveValue(OPENING);
  expect(steps).toBeGreaterThan(100);
});
