// Serves a site's files inside the sandbox. A host lets an opaque origin read nothing without CORS headers, so the
// files are handed in, and `fetch` and imports are led to them. This module can itself import nothing.

/** Where the files seem to lie. No such host can exist. */
export const BASE = "https://site.invalid/";
const STATIC_IMPORT = /(\b(?:from|import)\s*)["'](\.\.?\/[^"']+)["']/g;
const DYNAMIC_IMPORT = /(?<![\w.$])import\(/g;

/** `files` maps paths to blobs. Returns a function that imports a module. Imports must not form a circle. */
export async function serve(files) {
  const pathOf = (address) => (String(address).startsWith(BASE) ? String(address).slice(BASE.length) : null);
  const scripts = [...files].filter(([path]) => /\.m?js$/.test(path) && !path.startsWith("pyodide/"));
  const sources = new Map(await Promise.all(scripts.map(async ([path, blob]) => [path, await blob.text()])));
  const linked = new Map();

  function link(specifier, importer) {
    const address = new URL(specifier, importer).href;
    if (!sources.has(pathOf(address))) return specifier;
    if (!linked.has(address)) {
      const here = JSON.stringify(address);
      const source = sources
        .get(pathOf(address))
        .replace(STATIC_IMPORT, (_, start, other) => `${start}"${link(other, address)}"`)
        .replace(DYNAMIC_IMPORT, () => `importHanded(${here}, `)
        .replaceAll("import.meta.url", here);
      linked.set(address, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    }
    return linked.get(address);
  }

  const plainFetch = fetch.bind(globalThis);
  globalThis.fetch = async (address, options) =>
    files.has(pathOf(address)) ? new Response(files.get(pathOf(address))) : plainFetch(address, options);
  globalThis.importHanded = (importer, specifier) => import(link(specifier, importer));
  return (path) => globalThis.importHanded(BASE, path);
}

/** Starts the module at `path` as a worker that has the same files. */
export function startWorker(files, path) {
  // Chromium refuses an opaque origin a module worker from a blob, but not one from a data address.
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(`(${workerStart})()`)}`, { type: "module" });
  worker.postMessage({ files, path });
  return worker;
}

/** It runs in the worker, from its text. Messages wait until the module listens. */
function workerStart() {
  const early = [];
  globalThis.onmessage = async (event) => {
    event.stopImmediatePropagation();
    const { data } = event;
    if (early.push(data) > 1) return;
    try {
      const { serve } = await import(URL.createObjectURL(data.files.get("playground/handed_files.js")));
      await (await serve(data.files))(data.path);
    } catch (error) {
      postMessage({ failed: error.message });
    }
    globalThis.onmessage = null;
    for (const message of early.slice(1)) dispatchEvent(new MessageEvent("message", { data: message }));
  };
}
