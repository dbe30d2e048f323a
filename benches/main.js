// Prints the table of docs/performance.md. Arguments name the groups to run; with none, all run.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { CommandLine, refusals, scaling } from "./command-line.js";
import { everyday } from "./everyday.js";
import { logs } from "./logs.js";
import { download, dragging, Page, riskMap } from "./page.js";
import { throughput } from "./throughput.js";
import { verifying } from "./verifying.js";

const GROUPS = { throughput, verifying, dragging, "risk-map": riskMap, download, scaling, refusals, logs, everyday };

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS);
if (!chosen.every((name) => name in GROUPS)) {
  console.error(`the groups are: ${Object.keys(GROUPS).join(", ")}`);
  process.exit(2);
}

const seed = Number(process.env.BENCH_SEED ?? 1 + Math.floor(Math.random() * 1e6));
const folder = mkdtempSync(join(tmpdir(), "leaseline-bench-"));
const machine = `${cpus()[0].model}, ${availableParallelism()} cores, load average ${loadavg()[0].toFixed(1)} at the start`;
const page = await Page.launch();
try {
  console.log(`${machine}; Chromium ${page.version}; \`BENCH_SEED=${seed}\`.\n`);
  console.log("| What | Must reach | Measured | Met |\n|---|---|---|---|");
  for (const name of chosen) {
    for await (const { what, must = "", measured, met } of GROUPS[name]({ cli: new CommandLine(folder), page, seed })) {
      console.log(`| ${what} | ${must} | ${measured} | ${must && (met ? "yes" : "**no**")} |`);
    }
  }
} finally {
  await page.close();
  rmSync(folder, { recursive: true });
}
