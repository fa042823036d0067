// What Python prints, on its way to the page. A loop that prints without end must not bury the page in messages.

const [PERIOD_MS, MOST_IN_A_PERIOD, MOST_HELD] = [100, 50, 1000];

export class Output {
  #held = [];
  #since = 0;
  #sent = 0;

  /** The options of Pyodide's `setStdout`. */
  stream(name) {
    const decoder = new TextDecoder();
    const write = (bytes) => {
      this.#add(name, decoder.decode(bytes, { stream: true }));
      return bytes.length;
    };
    return { write };
  }

  flush() {
    if (this.#held.length) postMessage({ output: this.#held.splice(0) });
  }

  #add(stream, text) {
    if (this.#held.push({ stream, text }) > 2 * MOST_HELD) {
      this.#held.splice(0, MOST_HELD, { stream, text: "…\n" });
    }
    if (performance.now() - this.#since > PERIOD_MS) [this.#since, this.#sent] = [performance.now(), 0];
    if (this.#sent++ < MOST_IN_A_PERIOD) this.flush();
  }
}
