// Scenarios and logs made for the benchmarks.
import { closeSync, openSync, writeSync } from "node:fs";
import { bundled } from "../tests/browser/scenarios.js";

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

const fault = (kind, on, at, rest) => `[[fault]]\nkind = "${kind}"\non = "${on}"\nat = "${at}ms"\n${rest}`;

const polling = (duration, client) => `duration = "${duration}"
lock = { recipe = "set-nx", retry = "40ms..260ms" }
[[client]]
name = "w"
start = "0s..1s"
repeat = "100ms..300ms"
${client}
`;

/** Each takes a size, 1 or 10. */
export const GROWING = {
  duration: (size) => polling(`${20 * size}m`, "count = 12"),
  clients: (size) => polling("2m", `count = ${100 * size}`),
  keys: (size) => bundled("fleet").replaceAll("threads = 190", `threads = ${400 * size}`),
  faults: (size) =>
    polling("100s", "count = 12") +
    lines(1000 * size, (index) =>
      fault(["pause", "stall", "partition"][index % 3], `w${1 + (index % 11)}`, (100 * index) / size, 'for = "5ms"'),
    ),
  "node crashes": (size) =>
    `duration = "${5000 * size}s"\nredis.topology = "sentinel"\nclient = [{ name = "w", count = 3, repeat = "9s" }]\n` +
    lines(1000 * size, (index) => fault("crash", `r${1 + (index % 3)}`, 5000 * index, 'for = "1s"')),
  "overlapping holders": (size) => `lock = { recipe = "set-nx", lease = "3ms", wait = "0s" }
client = [{ name = "w", threads = ${3000 * size}, start = "0s..${60 * size}s", work = "1h" }]`,
};

export const PAST_A_LIMIT = {
  "a zero retry on a zero-latency network": `network.latency = "0s"
lock = { recipe = "set-nx", retry = "0s" }
client = [{ name = "w", count = 2 }]`,
  "a zero repeat on a zero-latency network": `network.latency = "0s"
client = [{ name = "w", work = "0s", repeat = "0s" }]`,
  "50,000 threads polling one key": polling("1h", "threads = 50000"),
  "50,000 threads listening for one key": `duration = "24h"
client = [{ name = "w", count = 1000, threads = 50, repeat = "1s" }]`,
  "1,900 threads polling one key": polling("1h", "count = 100\nthreads = 19"),
  "10,000 delays at once":
    polling("1h", "count = 12") + lines(10_000, (index) => fault("delay", `w${1 + (index % 12)}`, index, 'by = "1us"')),
  "50,000 keys on 9 nodes": `duration = "1h"
redis = { topology = "independent", nodes = 9 }
lock = { recipe = "redlock" }
client = [{ name = "w", threads = 50000, key = "k{thread}", repeat = "1s" }]`,
  "50,000 keys on 8 replicas": `duration = "1h"
redis = { topology = "sentinel", replicas = 8 }
client = [{ name = "w", threads = 50000, key = "k{thread}", repeat = "1s" }]`,
  "3,000 overlapping holders": `duration = "24h"
lock = { recipe = "set-nx", lease = "3ms", wait = "0s" }
client = [{ name = "w", threads = 3000, start = "0s..1m", work = "1m", repeat = "1s" }]`,
};

/** Returns a function that draws a whole number from `low` to `high`. */
function dice(seed) {
  return (low, high) => low + ((seed = (seed * 48_271) % 2_147_483_647) % (high - low + 1));
}

/** Scenarios of the size that people write, each with and without its faults. */
export function randomScenarios(seed, count) {
  const draw = dice(seed);
  const pick = (...choices) => choices[draw(0, choices.length - 1)];
  return Array.from({ length: count }, () => {
    const [recipe, topology] = pick(
      ["redisson", "single"],
      ["redisson", "sentinel"],
      ["set-nx", "single"],
      ["spring", "cluster"],
      ["redlock", "independent"],
    );
    const clients = draw(2, 6);
    const healthy = `redis.topology = "${topology}"
lock = { recipe = "${recipe}", lease = "${draw(15, 40)}s", wait = "${draw(0, 20)}s" }
${lines(clients, (index) => `[[client]]\nname = "c${index}"\nstart = "${draw(0, 30)}s"\nwork = "${draw(2, 12)}s"`)}
`;
    const faults = lines(draw(1, 4), () =>
      fault(pick("pause", "stall", "partition"), `c${draw(0, clients - 1)}`, draw(0, 40_000), `for = "${draw(1, 50)}s"`),
    );
    return { healthy, faulty: healthy + faults };
  });
}

/** A G1 log as `-Xlog:gc*` writes it, with at least this many bytes. */
export function writeLog(path, bytes, seed) {
  const [draw, file] = [dice(seed), openSync(path, "w")];
  for (let [written, cycle, uptime] = [0, 0, 0]; written < bytes; cycle++) {
    const pause = draw(500, 90_000) / 1000;
    const line = (tags, text) => `[${(uptime / 1000).toFixed(3)}s][info][${tags.padEnd(12)}] GC(${cycle}) ${text}\n`;
    uptime += draw(100, 4000);
    const start = line("gc,start", "Pause Young (Normal) (G1 Evacuation Pause)");
    uptime += pause;
    const phases = ["Pre Evacuate Collection Set", "Merge Heap Roots", "Evacuate Collection Set", "Other"];
    const record = [
      start,
      ...phases.map((phase) => line("gc,phases", `  ${phase}: ${(pause / 4).toFixed(1)}ms`)),
      ...["Eden", "Survivor", "Old"].map((space) => line("gc,heap", `${space} regions: ${draw(0, 999)}->${draw(0, 99)}`)),
      line("gc", `Pause Young (Normal) (G1 Evacuation Pause) ${draw(900, 2000)}M->${draw(100, 900)}M(2048M) ${pause.toFixed(3)}ms`),
      line("gc,cpu", "User=0.04s Sys=0.00s Real=0.02s"),
    ];
    written += writeSync(file, record.join(""));
  }
  closeSync(file);
}
