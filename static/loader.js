// Starts the app, and gives it a way to load its second module. The build writes the hashed file names into this
// script's tag.
const { js = "", wasm = "" } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;

/**
 * @param {string} bindings
 * @param {string} module
 */
async function load(bindings, module) {
  /** @type {{ default: (options: { module_or_path: URL }) => Promise<unknown> }} */
  const loaded = await import(new URL(bindings, document.baseURI).href);
  await loaded.default({ module_or_path: new URL(module, document.baseURI) });
  return loaded;
}

/** @type {Promise<unknown> | undefined} */
let annex;
let failures = 0;

function loadLeaselineAnnex() {
  // Its names have no hash, so the app's keeps a cache from giving another release's. A failed import is not retried
  // under the same address.
  const query = `?${/-([0-9a-f]+)\.js$/.exec(js)?.[1]}-${failures}`;
  annex ??= load(`leaseline-annex.js${query}`, `leaseline-annex_bg.wasm${query}`).catch((error) => {
    annex = undefined;
    failures++;
    throw error;
  });
  return annex;
}

Object.assign(globalThis, { loadLeaselineAnnex });

try {
  await load(js, wasm);
} catch (error) {
  const message = document.createElement("p");
  message.textContent = `Leaseline could not start. Leaseline 无法启动。 ${error}`;
  document.body.append(message);
}

export {};
