// Starts the app in leaseline.html. It leaves the markup alone, since Export copies the page from it.

/** @param {string} id of a script that holds a file in Base64 */
function base64(id) {
  return document.getElementById(id)?.textContent ?? "";
}

/** @param {string} name */
async function load(name) {
  /** @type {{ default: (options: { module_or_path: Uint8Array }) => Promise<unknown> }} */
  const bindings = await import(`data:text/javascript;base64,${base64(`${name}-bindings`)}`);
  const text = atob(base64(`${name}-wasm`));
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  await bindings.default({ module_or_path: bytes });
  return bindings;
}

/** @type {Promise<unknown> | undefined} */
let annex;
Object.assign(globalThis, { loadLeaselineAnnex: () => (annex ??= load("annex")) });

try {
  await load("app");
} catch (error) {
  document.body.append(`Leaseline could not start. Leaseline 无法启动。 ${error}`);
}

export {};
