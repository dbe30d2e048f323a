// The page as its user sees it.
import { expect } from "@playwright/test";
import { fragmentOf, textOf } from "./scenarios.js";

export class App {
  constructor(page, site) {
    this.page = page;
    this.site = site;
    this.verdict = page.locator("[data-verdict]");
    this.headline = this.verdict.locator("h2");
    this.canvas = page.locator("svg.canvas");
    this.status = page.locator(".timeline .status");
    this.problem = page.getByRole("alert");
    this.stage = page.locator(".stage");
    this.playhead = page.getByRole("slider");
    this.dialog = page.getByRole("dialog");
    this.source = page.locator("#source");
  }

  /** With no text, the opening screen. */
  async open(text, query = "") {
    await this.page.goto(this.site + query + (text === undefined ? "" : fragmentOf(text)));
    await this.laidOut();
  }

  async reload() {
    await this.page.reload();
    await this.laidOut();
  }

  /** The timeline is first drawn before its width is known. An error has none. */
  laidOut() {
    return this.page.waitForFunction(() => {
      const canvas = document.querySelector("svg.canvas");
      if (!canvas) return document.querySelector(".verdict[role=alert]");
      return canvas.viewBox.baseVal.width === canvas.closest(".timeline").clientWidth;
    });
  }

  handle = (name) => this.page.locator(`[data-handle="${name}"]`).first();
  chip = (name) => this.page.locator(`[data-chip="${name}"]`);
  button = (name) => this.page.getByRole("button", { name, exact: true });
  panel = (name) => this.page.locator(`[data-panel="${name}"]`);
  field = (key, panel = "selection") => this.panel(panel).locator(`[data-key="${key}"]`).locator("input, select");
  label = (text) => this.canvas.locator("text", { hasText: text }).first();

  async tab(name) {
    await this.page.locator(`[data-tab="${name}"]`).click();
    return this.page.getByRole("tabpanel");
  }

  async type(key, value, panel) {
    await this.field(key, panel).fill(value);
    await this.field(key, panel).press("Enter");
  }

  /** Unfolds the rest of the lock's settings. */
  moreSettings = () => this.panel("lock").getByRole("button", { name: "More settings" }).click();
  moreChips = () => this.page.locator(".palette").getByRole("button", { name: "More…" }).click();

  expectNothingToUndo() {
    return expect(this.page.locator(".masthead [aria-label=Undo]")).toBeDisabled();
  }

  expectPlayhead(time) {
    return expect(this.playhead).toHaveAttribute("aria-valuetext", new RegExp(`^${time}`));
  }

  async openPicker() {
    await this.page.locator(".masthead .title").click();
  }

  expectVerdict(word) {
    return expect(this.verdict).toHaveAttribute("data-verdict", word);
  }

  /** The scenario that the address holds, which may lag the last edit a little. */
  get linked() {
    return expect.poll(async () => textOf(await this.page.evaluate(() => location.href)));
  }

  async centre(locator) {
    const box = await locator.boundingBox();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }

  /** Maps seconds to the screen, from the times at which a target is now known to begin and end. */
  async scale(name, from, to) {
    const box = await this.handle(name).boundingBox();
    return (seconds) => box.x + ((seconds - from) * box.width) / (to - from);
  }

  /** The height of a lane on the screen: `client-0`, `store` or `database`. */
  async lane(name) {
    const box = await this.handle(`${name}-header`).boundingBox();
    // In a narrow picture, the header is above its lane.
    return box.height < 40 ? box.y + 50 : box.y + box.height / 2;
  }
}

/** Both kinds of pointer can `press`, `move` and `release`. */
export function mouse(page) {
  return {
    async press({ x, y }) {
      await page.mouse.move(x, y);
      await page.mouse.down();
    },
    move: ({ x, y }) => page.mouse.move(x, y, { steps: 4 }),
    release: () => page.mouse.up(),
  };
}

export async function finger(page) {
  const session = await page.context().newCDPSession(page);
  let points = [];
  const send = (type, touchPoints) => {
    points = touchPoints;
    return session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map((at, id) => ({ ...at, id })) });
  };
  return {
    press: (...at) => send("touchStart", at),
    async move(...targets) {
      for (const share of [1 / 4, 1 / 3, 1 / 2, 1]) {
        const toward = ({ x, y }, id) => ({ x: x + (targets[id].x - x) * share, y: y + (targets[id].y - y) * share });
        await send("touchMove", points.map(toward));
      }
    },
    release: () => send("touchEnd", []),
    cancel: () => send("touchCancel", []),
  };
}

/** Presses the middle of something and moves, without letting go. */
export async function carry(app, pointer, locator, to) {
  const from = await app.centre(locator);
  await pointer.press(from);
  await pointer.move({ x: to.x ?? from.x + (to.dx ?? 0), y: to.y ?? from.y });
}
