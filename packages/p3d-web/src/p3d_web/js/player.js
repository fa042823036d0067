// The window of a running program, wherever that runs: frames and sound come in, and input goes back.

import { Display, notify, showError, stage } from "./display.js";
import { Input } from "./input.js";
import { LiveSound } from "./sound/live.js";
import { Store } from "./store.js";
import { unpack } from "./wire.js";

// Reports wait this long for company, which bounds the rate of messages whatever the mouse's.
const GATHER_MS = 4;
const [PIECE_BYTES, MOST_IN_A_MESSAGE] = [1 << 16, 500];

export class Player {
  #send;
  #waiting;
  #store;
  #outbox = [];
  #newest = null;
  #unshown = 0;
  #trouble = "";
  #error = "";
  #wantsFullscreen = false;
  #sound = new LiveSound();
  #display = new Display(() => this.#reportSize());
  input = new Input(
    (...report) => this.#report(...report),
    () => this.notify(),
  );

  /** `send` takes what goes to the program. `waiting` is the notice between one window and the next. */
  constructor(send, waiting) {
    [this.#send, this.#waiting] = [send, waiting];
    // A browser allows it only on a click or a key.
    stage.addEventListener("click", () => this.#fillScreen());
    addEventListener("keydown", ({ key }) => /^(.|Enter|Arrow\w+)$/u.test(key) && this.#fillScreen());
    const tick = () => {
      requestAnimationFrame(tick);
      this.input.pollPads();
      if (this.#unshown) this.#showNewest();
    };
    tick();
  }

  /** A message of _window.py: bytes are a frame, and text is a request. */
  receive(data) {
    if (typeof data === "string") this.#obey(JSON.parse(data));
    else this.#receiveFrame(unpack(data)[0]);
  }

  /** The program no longer listens. Its last frame stays. */
  stop() {
    this.#wantsFullscreen = false;
    this.#sound.reset();
    this.input.stop();
  }

  /** As `stop`, with a traceback to show, or "". The program may yet open another window. */
  end(error, notice = this.#waiting) {
    this.stop();
    this.#showError(error);
    this.notify(notice);
  }

  notify(trouble = this.#trouble) {
    this.#trouble = trouble;
    if (this.#error) notify("");
    else notify(trouble || (this.input.awaitsClick ? "Click to play" : ""));
  }

  #obey(message) {
    if ("window" in message) this.#begin(message.window);
    else if ("ended" in message) this.end(message.ended);
    else if ("sound" in message) this.#sound.receive(message.sound);
    else if ("typing" in message) this.input.typing.expect(message.typing);
    else this.input.capture(message.capture);
  }

  #begin({ title, samples, cursor, fullscreen }) {
    [this.#store, this.#unshown, this.#outbox, this.#wantsFullscreen] = [new Store(), 0, [], fullscreen];
    [document.title, stage.ariaLabel, stage.style.cursor] = [title, title, cssCursor(cursor)];
    this.#display.resample(samples);
    this.input.start();
    this.#reportSize();
    this.#showError("");
    this.notify("");
    stage.focus();
  }

  #fillScreen() {
    if (this.#wantsFullscreen) document.documentElement.requestFullscreen?.().catch(() => {});
    this.#wantsFullscreen = false;
  }

  #showError(error) {
    this.#error = error;
    showError(error);
  }

  /** Every message is taken in, since later ones build on it, but only the newest is shown. */
  #receiveFrame(message) {
    const frame = this.#store.receive(message) ?? message;
    if (!message.read) {
      this.#newest = frame;
      this.#unshown++;
      return;
    }
    try {
      const pixels = this.#display.read(frame);
      this.#send(JSON.stringify([["drawn", 1]]));
      for (let k = 0; k < pixels.length; k += PIECE_BYTES) this.#send(pixels.subarray(k, k + PIECE_BYTES));
    } catch (error) {
      this.#send(
        JSON.stringify([
          ["drawn", 1],
          ["failed", error.message.slice(0, 500)],
        ]),
      );
    }
  }

  #showNewest() {
    try {
      if (this.#newest.svg) this.#display.showSvg(this.#newest.svg);
      else this.#display.show(this.#newest);
      if (this.#trouble.startsWith("Can't")) this.notify("");
    } catch (error) {
      const trouble = `Can't draw: ${error.message}`;
      if (trouble !== this.#trouble) this.#report("failed", error.message.slice(0, 500));
      this.notify(trouble);
    }
    this.#report("drawn", this.#unshown);
    this.#unshown = 0;
    this.#flush();
  }

  #reportSize() {
    const { logical, pixels } = this.#display.sizes;
    this.#report("size", ...logical, ...pixels);
  }

  #report(...report) {
    if (!this.input.playing) return;
    const last = this.#outbox.at(-1);
    if (report[0] === "move" && last?.[0] === "move") {
      last.splice(1, 4, report[1], report[2], last[3] + report[3], last[4] + report[4]);
    } else if (this.#outbox.push(report) === 1) setTimeout(() => this.#flush(), GATHER_MS);
  }

  #flush() {
    while (this.#outbox.length) this.#send(JSON.stringify(this.#outbox.splice(0, MOST_IN_A_MESSAGE)));
  }
}

/** From a name, or from RGBA pixels in base64 whose middle is the hot spot. */
function cssCursor(cursor) {
  if (typeof cursor === "string") return cursor;
  const { width, height, pixels } = cursor;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const bytes = Uint8ClampedArray.from(atob(pixels), (letter) => letter.charCodeAt(0));
  canvas.getContext("2d").putImageData(new ImageData(bytes, width), 0, 0);
  return `url(${canvas.toDataURL()}) ${width >> 1} ${height >> 1}, auto`;
}
