// A large GC log, in both interfaces.
import { bestOf, ms, whole, within } from "./figures.js";
import { writeLog } from "./inputs.js";

const MEGABYTES = 200;

export async function* logs({ cli, page, seed }) {
  const [small, large] = [MEGABYTES / 10, MEGABYTES].map((size) => {
    writeLog(cli.path(`${size}.log`), size * 1e6, seed);
    return cli.path(`${size}.log`);
  });
  const [time] = await bestOf(3, [() => cli.run(["gclog", large]).time]);
  const [lean, full] = [small, large].map((log) => cli.peakMegabytes(["gclog", log]).toFixed(0));
  const rate = (1000 * MEGABYTES) / time;
  yield {
    what: `\`leaseline gclog\` on a ${MEGABYTES} MB log`,
    must: "100 MB/s",
    measured: `${whole(rate)} MB/s, in ${full} MB of memory (${lean} MB for a tenth of the log)`,
    met: rate >= 100,
  };

  await page.open();
  await page.app.button("Import gc.log").click();
  await page.evaluate(() => {
    const read = () => (window.reading = window.bench.framesUntil(() => document.querySelector("dialog .overview")));
    addEventListener("change", read, { capture: true, once: true });
  });
  await page.app.dialog.locator("input[type=file]").setInputFiles(large);
  const reading = await page.evaluate(() => window.reading);
  const what = "The same log in the page: the longest gap between frames";
  yield within(100, what, reading.longestGap, `read in ${ms(reading.time)}`);
}
