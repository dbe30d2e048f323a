// The search: on the opening design, through the command line and in the page.
import { bundled } from "../tests/browser/scenarios.js";
import { bestOf, median, ms, within } from "./figures.js";

const OPENING = "scenarios/gc-pause-42s.toml";

/** Leaves the opening scenario for a safe one, and returns the time from coming back until its cards are rated. */
async function ratingTime(page) {
  await page.open(bundled("blank"));
  const followed = await page.follow(`${bundled("gc-pause-42s")}# Not the text that the build has rated.\n`);
  return followed + (await page.evaluate(() => window.bench.until(() => document.querySelector(".fixes:not([aria-busy]) .fix"))));
}

export async function* verifying({ cli, page }) {
  const verify = (...options) => cli.run(["verify", OPENING, "--threads", 1, ...options]).time;
  const [one] = await bestOf(3, [() => verify()]);
  yield within(2000, "`leaseline verify` on the opening design, one thread", one);
  yield within(120_000, "The same with two faults", verify("--faults", 2));
  const ratings = [];
  while (ratings.length < 5) ratings.push(await ratingTime(page));
  yield within(300, "The opening cards rated in the page, median", median(ratings), `slowest ${ms(Math.max(...ratings))}`);
  await page.open();
  yield within(5000, "The Safety table of the opening design, in the page", await page.fillTime("comparison"));
  await page.blank();
}
