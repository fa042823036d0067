// The time of a clip, with a button and a slider. It loops.

import { Soundtrack } from "../sound/soundtrack.js";

export class Player {
  #slider = Object.assign(document.createElement("input"), { type: "range", min: 0, ariaLabel: "Time" });
  #button = document.createElement("button");
  #clock = document.createElement("span");
  #count;
  #fps;
  #changed;
  #sound;
  /** While it plays, when frame 0 was due. */
  #start = null;

  constructor(count, fps, changed, soundtrack) {
    [this.#count, this.#fps, this.#changed] = [count, fps, changed];
    Object.assign(this.#slider, { max: count - 1, value: 0 });
    this.#slider.addEventListener("input", () => this.#play(false));
    this.#button.addEventListener("click", () => {
      this.#sound?.allow();
      this.#play(this.#start === null);
    });
    addEventListener("keydown", (event) => {
      if (event.key !== " " || event.target instanceof HTMLButtonElement) return;
      event.preventDefault();
      this.#button.click();
    });
    const bar = document.createElement("nav");
    bar.append(this.#button, this.#slider, this.#clock);
    if (soundtrack) {
      this.#sound = new Soundtrack(soundtrack, () => this.#seconds);
      bar.append(this.#sound.button);
    }
    document.body.append(bar);
    this.#play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  get frame() {
    return this.#slider.valueAsNumber;
  }

  get #seconds() {
    return this.#start === null ? null : (performance.now() - this.#start) / 1000;
  }

  #play(playing) {
    const start = playing ? performance.now() - (1000 * this.frame) / this.#fps : null;
    this.#start = start;
    this.#button.textContent = playing ? "Pause" : "Play";
    this.#sound?.follow();
    this.#moved();
    const tick = () => {
      if (this.#start !== start) return;
      requestAnimationFrame(tick);
      const due = Math.floor(((performance.now() - start) / 1000) * this.#fps) % this.#count;
      if (due === this.frame) return;
      this.#slider.value = due;
      this.#moved();
    };
    if (playing) requestAnimationFrame(tick);
  }

  #moved() {
    const [now, end] = [this.frame, this.#count].map((frames) => (frames / this.#fps).toFixed(2));
    this.#clock.textContent = `${now.padStart(end.length, "\u2007")} / ${end} s`;
    this.#slider.ariaValueText = `${now} seconds`;
    this.#changed();
  }
}
