// Scenario text, and the links that carry it, made here without the product's own code.
import { readdirSync, readFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";

export const bundled = (id) => readFileSync(`scenarios/${id}.toml`, "utf8");
export const BUNDLED = readdirSync("scenarios").flatMap((name) => name.match(/^(.*)\.toml$/)?.[1] ?? []);

/** A is frozen from 13 s to 55.3 s. Its key expires at 40 s, and B holds from 51 s to 64 s. */
export const OPENING = bundled("gc-pause-42s");

/** Nothing goes wrong: A holds for 25 s of a 30 s lease, and B waits from 10 s. */
export const HEALTHY = `[lock]
recipe = "set-nx"
lease = "30s"

[[client]]
name = "A"
work = "25s"

[[client]]
name = "B"
start = "10s"
work = "25s"
`;

export const fragmentOf = (text) => `#v1.${deflateSync(text).toString("base64url")}`;

export function textOf(link) {
  const payload = link.split("#v1.")[1]?.split("&")[0];
  return payload ? inflateSync(Buffer.from(payload, "base64url")).toString() : OPENING;
}
