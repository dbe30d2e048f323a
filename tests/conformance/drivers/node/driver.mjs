// Makes node-redlock's calls. The protocol is described in real/driver.rs.
import console from "node:console";
import process from "node:process";
import { createInterface } from "node:readline";
import Redis from "ioredis";
import Redlock from "redlock";

const { LOCK_CLIENT, LOCK_LEASE, LOCK_PORTS, LOCK_RETRY, LOCK_TRIES, LOCK_WATCHDOG } = process.env;
const lease = Number(LOCK_LEASE ?? 30_000);
const nodes = LOCK_PORTS.split(",").map((port) => new Redis({ host: "127.0.0.1", port: Number(port) }));
nodes.forEach((node) => node.on("error", console.error));
const redlock = new Redlock(nodes, {
  ...(LOCK_TRIES && { retryCount: LOCK_TRIES - 1 }),
  ...(LOCK_RETRY && { retryDelay: Number(LOCK_RETRY), retryJitter: 0 }),
});

/** Resolves, once the lock is held, to the function that releases it. */
async function lock(key, owner) {
  redlock._random = () => owner;
  if (LOCK_WATCHDOG !== "true") {
    const held = await redlock.acquire([key], lease);
    return () => held.release();
  }
  return new Promise((entered, failed) => {
    const released = redlock.using([key], lease, () => {
      return new Promise((leave) => entered(() => (leave(), released)));
    });
    released.catch(failed);
  });
}

await Promise.all(nodes.map((node) => node.ping()));
let unlock = await lock(`warm-up:${LOCK_CLIENT}`, "warm-up");
await unlock();
console.log("0 ready");
for await (const line of createInterface({ input: process.stdin })) {
  const [, verb, key, owner] = line.split(" ");
  try {
    if (verb === "lock") unlock = await lock(key, owner);
    else await unlock();
    console.log("0 yes");
  } catch (error) {
    console.error(error);
    console.log("0 no");
  }
}
process.exit();
