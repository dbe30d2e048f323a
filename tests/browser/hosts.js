// What lies around the app: the command line, downloads, shared links, and other people's sites.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base, expect, SITE, watchForFaults } from "./fixtures.js";
import { CSP, serve } from "./server.js";

export const filesOf = (folder) =>
  readdirSync(folder).map((name) => ({ name, text: readFileSync(join(folder, name), "utf8") }));

/** Reads a one-line string, such as `title.en`, from a scenario's text. */
export const valuesOf = (text, key) => [...text.matchAll(new RegExp(`^${key} = "(.+)"$`, "gm"))].map((match) => match[1]);

export function leaseline(...words) {
  const program = process.env.LEASELINE_BIN ?? "target/debug/leaseline";
  const { status, stdout, stderr, error } = spawnSync(program, ["--lang", "en", ...words], { encoding: "utf8" });
  expect(error).toBeUndefined();
  return { status, output: stdout + stderr };
}

/** Exports through the dialog, and returns where the file was saved. */
export async function exported(app, format) {
  if (!(await app.dialog.isVisible())) await app.button("Export").click();
  const [download] = await Promise.all([app.page.waitForEvent("download"), app.dialog.getByRole("button", { name: format }).click()]);
  const path = base.info().outputPath(download.suggestedFilename());
  await download.saveAs(path);
  return path;
}

/** The link in the open Share dialog. A page on loopback first asks where it is hosted. */
export async function sharedLink(app) {
  await app.dialog.locator("input:not([type], [readonly])").fill(app.site);
  const link = app.dialog.getByLabel("Link", { exact: true });
  await expect(link).toHaveValue(/#v1\./);
  return link.inputValue();
}

/** A host needs only its own scripts and frames. */
const HOST_CSP = `${CSP}; frame-src 'self'`;

export const test = base.extend({
  /** Serves these files with the app in `leaseline/`. `root` is the part of the folder to serve. */
  host: async ({ context }, use, info) => {
    const servers = [];
    const faults = await watchForFaults(context, (url) => /^(blob|data):/.test(url) || servers.some((it) => url.startsWith(it.url)));
    await use({
      faults,
      async serve(files, { headers = { "content-security-policy": HOST_CSP }, app = "leaseline", root = "" } = {}) {
        const folder = info.outputPath("host");
        cpSync(SITE, join(folder, app), { recursive: true });
        for (const [path, text] of Object.entries(files)) {
          mkdirSync(dirname(join(folder, path)), { recursive: true });
          writeFileSync(join(folder, path), text);
        }
        servers.push(await serve(join(folder, root), { headers }));
        return { folder, url: servers.at(-1).url };
      },
    });
    servers.forEach((server) => server.close());
    expect(faults).toEqual([]);
  },
});

export { expect };
