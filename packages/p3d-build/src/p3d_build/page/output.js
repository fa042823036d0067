// What Python prints, on its way to the page. A loop that prints without end must not bury the page in messages.

// A token bucket: so many messages go at once, even from a program that then hangs, and one more in each period.
const [BURST, PERIOD_MS] = [2000, 30];
const [MOST_HELD, MOST_CHARACTERS] = [1000, 200_000];

export class Output {
  #held = [];
  #since = 0;
  #tokens = BURST;
  #characters = 0;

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
    this.#characters = 0;
  }

  #add(stream, whole) {
    const text = whole.slice(-MOST_CHARACTERS);
    this.#held.push({ stream, text });
    this.#characters += text.length;
    if (this.#held.length > 2 * MOST_HELD || this.#characters > 2 * MOST_CHARACTERS) {
      while (this.#held.length > MOST_HELD || this.#characters > MOST_CHARACTERS) {
        this.#characters -= this.#held.shift().text.length;
      }
      this.#characters += 2;
      this.#held.unshift({ stream, text: "…\n" });
    }
    const now = performance.now();
    [this.#tokens, this.#since] = [Math.min(this.#tokens + (now - this.#since) / PERIOD_MS, BURST), now];
    if (this.#tokens < 1) return;
    // A long text costs more, so that a burst is bounded in bytes too.
    this.#tokens -= 1 + text.length / 10_000;
    this.flush();
  }
}
