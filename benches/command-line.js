// Times the release build of the command line, whole: start-up, reading and writing included.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bestOf, ms, times, within, worst } from "./figures.js";
import { GROWING, PAST_A_LIMIT } from "./inputs.js";

const PROGRAM = process.env.LEASELINE_BIN ?? "target/release/leaseline";

/** Fails unless the exit status is one of those given. */
export function timed(program, args, statuses = [0]) {
  const began = performance.now();
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: Infinity });
  if (!statuses.includes(result.status)) throw new Error(`${program} ${args.join(" ")}: ${result.error ?? result.stderr}`);
  return { ...result, time: performance.now() - began };
}

export class CommandLine {
  constructor(folder) {
    this.path = (name) => join(folder, name);
  }

  file(name, text) {
    writeFileSync(this.path(name), text);
    return this.path(name);
  }

  run = (args, statuses) => timed(PROGRAM, ["--lang", "en", ...args], statuses);

  peakMegabytes = (args) => Number(timed("/usr/bin/time", ["-f", "%M", PROGRAM, ...args]).stderr) / 1000;
}

export async function* scaling({ cli }) {
  for (const [name, scenario] of Object.entries(GROWING)) {
    const commands = [1, 10].map((size) => ["run", cli.file(`${size}.toml`, scenario(size))]);
    const [small, large] = await bestOf(5, commands.map((command) => () => cli.run(command).time));
    const [lean, full] = commands.map(cli.peakMegabytes);
    yield {
      what: `Ten times the ${name}`,
      must: "12× time and memory",
      measured: `${times(large / small)} time (to ${ms(large)}), ${times(full / lean)} memory (to ${full.toFixed(0)} MB)`,
      met: large <= 12 * small && full <= 12 * lean,
    };
  }
}

export async function* refusals({ cli }) {
  const results = [];
  for (const [name, text] of Object.entries(PAST_A_LIMIT)) {
    const refuse = () => {
      const { time, stderr } = cli.run(["run", cli.file("past.toml", text)], [2]);
      if (!stderr.includes("past the limit")) throw new Error(`${name}: ${stderr}`);
      return time;
    };
    results.push([name, ...(await bestOf(2, [refuse]))]);
  }
  const [name, time] = worst(results);
  yield within(1000, `Refusing a run past a limit, slowest of ${results.length}`, time, name);
}
