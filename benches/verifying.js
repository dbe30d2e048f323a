// The search: on the opening design, through the command line and in the page.
import { bundled } from "../tests/browser/scenarios.js";
import { bestOf, median, ms, within } from "./figures.js";

const OPENING = "scenarios/gc-pause-42s.toml";

/** The time from the opening screen's first picture until its cards are rated. */
async function openingTime(page) {
  await page.blank();
  await page.app.open(undefined, "?timed");
  const [drawn, rated] = await page.evaluate(() => window.bench.opening);
  return rated - drawn;
}

/** Leaves the opening scenario for a safe one, and returns the time from coming back until its cards are rated. */
async function ratingTime(page) {
  await page.open(bundled("blank"));
  const followed = await page.follow(`${bundled("gc-pause-42s")}# Not the text that the build has rated.\n`);
  return followed + (await page.evaluate(() => window.bench.until(() => document.querySelector(window.bench.RATED_CARD))));
}

export async function* verifying({ cli, page }) {
  const verify = (...options) => cli.run(["verify", OPENING, "--threads", 1, ...options]).time;
  const [one] = await bestOf(3, [() => verify()]);
  yield within(2000, "`leaseline verify` on the opening design, one thread", one);
  yield within(120_000, "The same with two faults", verify("--faults", 2));
  const timings = [
    [openingTime, "The opening cards rated in the page, median"],
    [ratingTime, "The same after an edit, which the build has not rated"],
  ];
  for (const [timeOf, what] of timings) {
    const times = [];
    while (times.length < 5) times.push(await timeOf(page));
    yield within(300, what, median(times), `slowest ${ms(Math.max(...times))}`);
  }
  await page.open();
  yield within(5000, "The Safety table of the opening design, in the page", await page.fillTime("comparison"));
  await page.blank();
}
