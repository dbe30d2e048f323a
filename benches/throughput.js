// The contended workload: against madsim, on two threads, and in wasm.
import { bundled } from "../tests/browser/scenarios.js";
import { timed } from "./command-line.js";
import { bestOf, ms, times, whole } from "./figures.js";

const PEER = "target/madsim/release/examples/madsim-peer";
const [PEER_RUNS, RUNS] = [8, 200];

/** The Safety tab runs 2,000 seeds once its other work is out of the way. Its bar counts in percent. */
async function wasmRun(page) {
  await page.open(bundled("contended"));
  await page.app.tab("safety");
  const [time] = await page.evaluate(async () => {
    const { progressOf, until } = window.bench;
    const odds = progressOf("Odds over seeds");
    const other = () => [...document.querySelectorAll("progress")].find((bar) => bar !== odds);
    while (other()) {
      other().nextElementSibling.click();
      await new Promise(requestAnimationFrame);
    }
    const timesOfARun = [];
    // The first stretch is left out, as the browser compiles the hot code again during it.
    await until(() => odds.value >= 5);
    while (timesOfARun.length < 5) {
      const from = odds.value;
      timesOfARun.push((await until(() => odds.value >= from + 5)) / (20 * (odds.value - from)));
    }
    return timesOfARun.sort((a, b) => a - b);
  });
  await page.blank();
  return time;
}

export async function* throughput({ cli, page }) {
  const commands = {};
  const peer = () => {
    const { time, stdout } = timed(PEER, [PEER_RUNS]);
    commands.peer = Number(stdout);
    return time / PEER_RUNS;
  };
  const odds = (threads) => () => {
    const { time, stdout } = cli.run(["odds", "scenarios/contended.toml", "--json", "--runs", RUNS, "--threads", threads]);
    commands.own = JSON.parse(stdout).commands;
    return time / RUNS;
  };
  const [madsim, one, two] = await bestOf(5, [peer, odds(1), odds(2)]);
  yield {
    what: "Contended workload through `leaseline odds`, one thread",
    must: "20× madsim",
    measured: `${times(madsim / one)}: ${ms(one)} a run (${whole(commands.own)} commands) against ${ms(madsim)} (${whole(commands.peer)})`,
    met: madsim >= 20 * one,
  };
  yield {
    what: "The same on two threads",
    must: "1.8× one thread",
    measured: `${times(one / two)}: ${ms(two)} a run`,
    met: one >= 1.8 * two,
  };
  const wasm = await wasmRun(page);
  yield {
    what: "The same in wasm, on the Safety tab",
    must: "2× native time",
    measured: `${times(wasm / one)}: ${ms(wasm)} a run`,
    met: wasm <= 2 * one,
  };
}
