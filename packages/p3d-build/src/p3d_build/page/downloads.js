// Fetching a site's large files, with progress. Their types are set here, since not every host knows .mjs and .wasm.

const REPORT_MS = 50;
const plainFetch = fetch.bind(globalThis);

export class Downloads {
  #base;
  #sizes;
  #report;
  #loaded = new Map();
  #reportedAt = 0;

  /** `sizes` has the bytes of each path, and `report` gets the share of them that has come. */
  constructor(base, sizes, report) {
    [this.#base, this.#sizes, this.#report] = [base, sizes ?? {}, report];
  }

  async bytes(path) {
    return (await this.#response(path)).arrayBuffer();
  }

  /** For a file that was loaded in another way. */
  finished(path) {
    this.#count(path, this.#sizes[path] ?? 0);
  }

  async pyodide(home) {
    const indexURL = new URL("pyodide/", this.#base).href;
    const wasm = this.#response("pyodide/pyodide.asm.wasm", "application/wasm");
    const library = this.#response("pyodide/python_stdlib.zip");
    const lock = this.#response("pyodide/pyodide-lock.json").then((response) => response.json());
    const [loader, runtime, lockFileContents] = await Promise.all([
      this.#module("pyodide/pyodide.mjs"),
      this.#module("pyodide/pyodide.asm.mjs"),
      lock,
      wasm,
      library,
    ]);
    // Pyodide fetches these two itself, and would wait for ever if its WebAssembly failed.
    const { instantiateStreaming } = WebAssembly;
    const started = { [`${indexURL}pyodide.asm.wasm`]: wasm, [`${indexURL}python_stdlib.zip`]: library };
    globalThis.fetch = (address, options) => started[address] ?? plainFetch(address, options);
    try {
      return await new Promise((done, fail) => {
        WebAssembly.instantiateStreaming = (...given) => {
          const instantiated = instantiateStreaming(...given);
          instantiated.catch(fail);
          return instantiated;
        };
        const options = { indexURL, lockFileContents, createPyodideModule: runtime.default, env: { HOME: home } };
        loader.loadPyodide(options).then(done, fail);
      });
    } finally {
      [globalThis.fetch, WebAssembly.instantiateStreaming] = [plainFetch, instantiateStreaming];
    }
  }

  async #module(path) {
    const address = URL.createObjectURL(await (await this.#response(path, "text/javascript")).blob());
    return import(address).finally(() => URL.revokeObjectURL(address));
  }

  async #response(path, type = "application/octet-stream") {
    // The host is asked whether a cached file still holds, or a new build might run with parts of the last.
    const response = await plainFetch(new URL(path, this.#base), { cache: "no-cache" }).catch((error) => {
      throw new Error(`can't download ${path}: ${error.message}`);
    });
    if (!response.ok) throw new Error(`can't download ${path}: the host answers ${response.status}`);
    const transform = (piece, stream) => {
      this.#count(path, (this.#loaded.get(path) ?? 0) + piece.length);
      stream.enqueue(piece);
    };
    const body = response.body.pipeThrough(new TransformStream({ transform }));
    return new Response(body, { headers: { "Content-Type": type } });
  }

  #count(path, bytes) {
    this.#loaded.set(path, bytes);
    if (performance.now() - this.#reportedAt < REPORT_MS) return;
    this.#reportedAt = performance.now();
    const sum = (counts) => [...counts].reduce((a, b) => a + b, 0);
    this.#report(Math.min(sum(this.#loaded.values()) / (sum(Object.values(this.#sizes)) || Infinity), 1));
  }
}
