// The page of a running program: frames come in, and input goes back.

import { Display, notify, settings, showError, stage } from "./display.js";
import { Input } from "./input.js";
import { LiveSound } from "./sound/live.js";
import { Store } from "./store.js";
import { unpack } from "./wire.js";

// Close codes: the program has ended, it has opened its next window, and another page has taken it over.
const [ENDED, RESTARTED, REPLACED] = [1001, 1012, 4000];
const [RETRY_MS, MOST_RETRIES] = [1000, 60];
// Reports wait this long for company, which bounds the rate of messages whatever the mouse's.
const GATHER_MS = 4;
const [PIECE_BYTES, MOST_IN_A_MESSAGE] = [1 << 16, 500];

class Live {
  #socket;
  #store;
  #retries = 0;
  #outbox = [];
  #newest = null;
  #unshown = 0;
  #trouble = "";
  #error = "";
  #wantsFullscreen = false;
  #sound = new LiveSound();
  #display = new Display(() => this.#reportSize());
  #input = new Input(
    (...report) => this.#report(...report),
    () => this.#notify(),
  );

  constructor() {
    this.#connect();
    // A browser allows it only on a click.
    stage.addEventListener("click", () => {
      if (this.#wantsFullscreen) document.documentElement.requestFullscreen?.().catch(() => {});
      this.#wantsFullscreen = false;
    });
    const tick = () => {
      requestAnimationFrame(tick);
      this.#input.pollPads();
      if (this.#unshown) this.#showNewest();
    };
    tick();
  }

  #connect() {
    const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#obey(JSON.parse(data));
      else this.#receive(unpack(data)[0]);
    };
    socket.onclose = ({ code }) => this.#closed(code);
    this.#socket = socket;
  }

  #obey(message) {
    if ("window" in message) this.#begin(message.window);
    else if ("ended" in message) this.#end(message.ended);
    else if ("sound" in message) this.#sound.receive(message.sound);
    else if ("typing" in message) this.#input.typing.expect(message.typing);
    else this.#input.capture(message.capture);
  }

  #begin({ title, samples, cursor, fullscreen }) {
    [this.#store, this.#retries, this.#unshown, this.#outbox] = [new Store(), 0, 0, []];
    [document.title, stage.ariaLabel, stage.style.cursor, this.#wantsFullscreen] = [title, title, cursor, fullscreen];
    this.#display.resample(samples);
    this.#input.start();
    this.#reportSize();
    this.#showError("");
    this.#notify("");
    stage.focus();
  }

  /** The window has closed. The program may yet open another. */
  #end(error) {
    this.#sound.reset();
    this.#input.stop();
    this.#showError(error);
    this.#notify("Waiting for the program…");
  }

  #showError(error) {
    this.#error = error;
    showError(error);
  }

  #closed(code) {
    this.#sound.reset();
    this.#input.stop();
    if (settings.headless) window.close();
    else if (code === RESTARTED) this.#connect();
    else if (code === REPLACED) this.#notify("The program is open in another page. Reload this one to take it back.");
    else if (code === ENDED || ++this.#retries > MOST_RETRIES) this.#notify("The program has ended.");
    else {
      this.#notify("The connection is lost. Trying again…");
      setTimeout(() => this.#connect(), RETRY_MS);
    }
  }

  /** Every message is taken in, since later ones build on it, but only the newest is shown. */
  #receive(message) {
    const frame = this.#store.receive(message) ?? message;
    if (!message.read) {
      this.#newest = frame;
      this.#unshown++;
      return;
    }
    try {
      const pixels = this.#display.read(frame);
      this.#socket.send(JSON.stringify([["drawn", 1]]));
      for (let k = 0; k < pixels.length; k += PIECE_BYTES) this.#socket.send(pixels.subarray(k, k + PIECE_BYTES));
    } catch (error) {
      this.#socket.send(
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
      if (this.#trouble.startsWith("Can't")) this.#notify("");
    } catch (error) {
      const trouble = `Can't draw: ${error.message}`;
      if (trouble !== this.#trouble) this.#report("failed", error.message.slice(0, 500));
      this.#notify(trouble);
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
    if (!this.#input.playing) return;
    const last = this.#outbox.at(-1);
    if (report[0] === "move" && last?.[0] === "move") {
      last.splice(1, 4, report[1], report[2], last[3] + report[3], last[4] + report[4]);
    } else if (this.#outbox.push(report) === 1) setTimeout(() => this.#flush(), GATHER_MS);
  }

  #flush() {
    while (this.#outbox.length) {
      const reports = this.#outbox.splice(0, MOST_IN_A_MESSAGE);
      if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(reports));
    }
  }

  #notify(trouble = this.#trouble) {
    this.#trouble = trouble;
    if (this.#error) notify("");
    else notify(trouble || (this.#input.awaitsClick ? "Click to play" : ""));
  }
}

document.body.style.background = "black";
try {
  new Live();
} catch (error) {
  notify(`Can't draw: ${error.message}`);
  if (settings.headless) window.close();
}
