// Everyday operations in both interfaces, on scenarios drawn from the seed.
import { median, ms } from "./figures.js";
import { randomScenarios } from "./inputs.js";

const SCENARIOS = 3;

/** Returns how long a button takes to do its work. */
const press = (page, label) =>
  page.evaluate((label) => window.bench.timeOf(() => window.bench.withText("button", label).click()), label);

const exporting = (label) => async (page) => {
  await press(page, "Export");
  return press(page, label);
};

/** For each, the command's arguments before the file, and the same in the page. */
const OPERATIONS = {
  Render: { command: ["render"], inPage: (page, text) => page.follow(text), opensItself: true },
  Link: { command: ["link"], inPage: (page) => press(page, "Share") },
  "Export the report": { command: ["export", "report"], inPage: exporting("Incident report") },
  "Export the trace": { command: ["export", "trace"], inPage: exporting("Trace") },
  Hunt: { command: ["hunt"], inPage: (page) => press(page, "Break it"), variant: "healthy" },
  "Sweep 200 by 100": { command: ["sweep", "--steps", "200x100"], inPage: (page) => page.fillTime("risk") },
};

export async function* everyday({ cli, page, seed }) {
  for (const [name, { command, inPage, opensItself, variant = "faulty" }] of Object.entries(OPERATIONS)) {
    const [native, wasm] = [[], []];
    for (const { [variant]: text } of randomScenarios(seed, SCENARIOS)) {
      // A hunt that finds nothing exits with 1.
      native.push(cli.run([...command, cli.file("random.toml", text)], [0, 1]).time);
      await page.open(opensItself ? undefined : text);
      await page.evaluate(() => window.bench.until(() => !document.querySelector("[aria-busy]")));
      wasm.push(await inPage(page, text));
      await page.blank();
    }
    const both = (samples) => `${ms(median(samples))} (${ms(Math.max(...samples))})`;
    yield {
      what: `${name}: median (slowest) of ${SCENARIOS} generated scenarios`,
      measured: `command line ${both(native)}, page ${both(wasm)}`,
    };
  }
}
