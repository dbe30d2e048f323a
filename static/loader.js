// Starts the app. The build writes the hashed file names into this script's tag.
const { js, wasm } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;

try {
  /** @type {{ default: (options: { module_or_path: URL }) => Promise<unknown> }} */
  const bindings = await import(new URL(js ?? "", document.baseURI).href);
  await bindings.default({ module_or_path: new URL(wasm ?? "", document.baseURI) });
} catch (error) {
  const message = document.createElement("p");
  message.textContent = `Leaseline could not start. Leaseline 无法启动。 ${error}`;
  document.body.append(message);
}

export {};
