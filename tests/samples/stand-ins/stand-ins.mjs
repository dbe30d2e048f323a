// The application around a JavaScript sample. Its calls go to the harness, as program.rs describes.
import { once } from "node:events";
import { createInterface } from "node:readline";

const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function ask(...words) {
  console.log(words.join(" | "));
  const { value, done } = await answers.next();
  if (done) process.exit(1);
  if (value === "fail") throw new Error("told to fail");
  return value;
}

export const addresses = process.argv.slice(2).map((address) => {
  const [host, port] = address.split(":");
  return { host, port: Number(port) };
});

let isOpen = false;

export const db = {
  async begin(isolation) {
    await ask("begin", isolation);
    isOpen = true;
  },
  query: async (...words) => ({ value: 5, version: 3, done: (await ask(...words)) === "done" }),
  update: async (...words) => ((await ask(...words)) === "refused" ? 0 : 1),
  async commit() {
    await ask("commit");
    isOpen = false;
  },
  async rollbackIfOpen() {
    if (isOpen) await ask("rollback");
    isOpen = false;
  },
};
export const services = { call: (...words) => ask("call", ...words) };
export const sequencer = { next: async (key) => Number(await ask("next", key)) };
export const log = console.error;

export async function work(signal) {
  if ((await ask("work")) === "until stopped" && !signal.aborted) await once(signal, "abort");
}

export async function serve(run) {
  for (;;) {
    await ask("idle");
    try {
      await run("42");
    } catch (error) {
      log(error);
      await ask("threw");
    }
  }
}
