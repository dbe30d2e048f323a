// Starts the app in leaseline.html. It leaves the markup alone, since Export copies the page from it.

/** @param {string} id of a script that holds gzip in Base64 */
function unpack(id) {
  const packed = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (char) => char.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
}

try {
  const [source, wasm] = await Promise.all([unpack("bindings").text(), unpack("wasm").arrayBuffer()]);
  /** @type {{ default: (options: { module_or_path: ArrayBuffer }) => Promise<unknown> }} */
  const bindings = await import(`data:text/javascript,${encodeURIComponent(source)}`);
  await bindings.default({ module_or_path: wasm });
} catch (error) {
  document.body.append(`Leaseline could not start. Leaseline 无法启动。 ${error}`);
}

export {};
