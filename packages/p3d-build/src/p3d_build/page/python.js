// The page's side of worker.js: Python, started ahead, which runs one script after another.

export class Python {
  #worker;
  #window = 0;
  #runs = [];
  #failure = null;
  #listening = new AbortController();
  #fail;
  /** It settles when p3d is imported, or can't be. */
  ready;

  /**
   * `config` has `base`, the site's address; `sizes` and `modules`, as the build writes them; `storage`, the name
   * of the database for the game's files, if they are to last; and `game: false` for a site with no game.zip.
   *
   * `on` has functions, of which any may be left out: `message(data)` is for a `Player`, `progress(share)` follows
   * the downloads, `output(text, stream)` gets what is printed, and `warning(text)` what the player should see.
   * With `touch: true` in `config`, `controls(layout)` is for a `TouchPad`.
   */
  constructor(config, on, worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" })) {
    this.#worker = worker;
    this.ready = new Promise((done, fail) => {
      this.#fail = (error) => {
        this.#end({ error, fatal: true });
        fail(new Error(error));
      };
      worker.onerror = (event) => this.#fail(event.message ?? "this browser can't start p3d/worker.js");
      worker.onmessage = ({ data: message }) => {
        this.#window = message.window ?? this.#window;
        if (message.data) on.message?.(message.data);
        else if (message.output) for (const { text, stream } of message.output) on.output?.(text, stream);
        else if (message.controls) on.controls?.(message.controls);
        else if (message.warning) on.warning?.(message.warning);
        else if (message.finished) this.#runs.shift()?.(message.finished);
        else if (message.ready) done();
        else if ("progress" in message) on.progress?.(message.progress);
        else this.#fail(message.failed);
      };
    });
    // `run` tells of it too.
    this.ready.catch(() => {});
    worker.postMessage({ start: config });
    this.#followPage();
  }

  /**
   * Run a target, after those that were asked for before. With a `source`, that is the text of the file `target`.
   * The result is that of `Script.run` in browser/script.py, or has `error` and `fatal` if Python is lost.
   */
  run(target, source) {
    if (this.#failure) return Promise.resolve(this.#failure);
    this.#worker.postMessage({ run: { target, source } });
    return new Promise((done) => this.#runs.push(done));
  }

  /** End the script at its next frame. One that is in an endless loop has none, and needs `terminate`. */
  stop() {
    this.#worker.postMessage({ stop: true });
  }

  terminate() {
    this.#worker.terminate();
    this.#end({ stopped: true, fatal: true });
  }

  /** For a `Player`. */
  send(reports) {
    this.#worker.postMessage({ reports, window: this.#window });
  }

  #end(result) {
    this.#failure ??= result;
    this.#listening.abort();
    for (const done of this.#runs.splice(0)) done(this.#failure);
  }

  /** A closed page takes its worker with it, so kept data is written at each earlier sign of that. */
  #followPage() {
    const tell = (leaving) => this.#worker.postMessage({ page: { hidden: document.hidden, leaving } });
    const options = { signal: this.#listening.signal };
    for (const kind of ["visibilitychange", "beforeunload", "pagehide", "blur"]) {
      addEventListener(kind, () => tell(true), options);
    }
    tell(false);
  }
}
