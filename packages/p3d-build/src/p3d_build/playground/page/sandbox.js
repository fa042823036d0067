// Where programs run. Python can call JavaScript, so each Python lives in a frame with an opaque origin and no network,
// which reaches neither this page nor its storage. Whatever a frame says is untrusted, and is passed on only as text.
//
// Python takes seconds to start. So it runs one program after another, and a spare waits to take its place.

import { Downloads } from "../p3d/downloads.js";
import { loadKept, saveKept } from "./programs.js";

export const FILE = "main.py";
// How long a program may take to stop before it counts as an endless loop: at least, if it is a game that may be in
// a slow frame, and while no spare is ready. Taking the spare for nothing makes the next runs slow.
const [STOP_MS, GAME_STOP_MS, PATIENT_STOP_MS] = [200, 800, 3000];
const after = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

export class Sandbox {
  #holder;
  #config;
  #on;
  #files;
  #frame;
  #spare = null;
  #stopped = Promise.resolve();
  #turn = 0;

  /**
   * `on` has `loading(share)`, `waiting()`, `started()`, `drawn()`, `printed(text)`, `unkept()`,
   * `ended({ error, line })` and `failed(reason)`. Once a run is stopped, nothing more is heard of it.
   */
  constructor(holder, config, on) {
    [this.#holder, this.#config, this.#on] = [holder, config, on];
    this.#files = download(config.sizes, on.loading);
    this.#frame = new Frame(holder, config, this.#files);
    this.#prepareSpare();
  }

  async run(program) {
    this.stop();
    this.#frame.hide();
    const turn = this.#turn;
    this.#on.started();
    await this.#stopped;
    if (turn !== this.#turn) return;
    if (this.#frame.lost) this.#replace();
    const frame = this.#frame;
    if (!frame.isReady) this.#on.waiting();
    await frame.ready;
    if (turn !== this.#turn) return;
    if (frame.lost) return this.#on.failed(frame.lost);
    frame.foreign ||= program.foreign;
    this.#on.started();
    const result = await frame.run({ code: program.code, kept: loadKept(program) }, (message) => {
      // A program writes its kept data as it stops, too.
      const refused = typeof message.kept === "string" && !saveKept(program, message.kept);
      if (turn !== this.#turn) return;
      if (refused) this.#on.unkept();
      if (typeof message.printed === "string") this.#on.printed(message.printed);
      if (message.drawn) {
        frame.hasDrawn = true;
        frame.show();
        this.#on.drawn();
      }
    });
    if (turn === this.#turn) this.#on.ended(result);
  }

  stop() {
    this.#turn++;
    this.#stopped = this.#stopped.then(async () => {
      const frame = this.#frame;
      if (!frame.running) return;
      const overdue = after(frame.hasDrawn ? GAME_STOP_MS : STOP_MS).then(() => this.#spare?.ready);
      await Promise.race([frame.stop(), overdue, after(PATIENT_STOP_MS)]);
      if (frame.running) this.#replace();
    });
  }

  /** Before another program. One from a link or a file never shares a Python with any other. */
  clear({ foreign }) {
    this.stop();
    this.#frame.hide();
    this.#stopped = this.#stopped.then(() => {
      if (this.#frame.foreign || (foreign && this.#frame.used)) this.#replace();
    });
  }

  focus() {
    this.#frame.focus();
  }

  #replace() {
    this.#frame.remove();
    [this.#frame, this.#spare] = [this.#spare ?? new Frame(this.#holder, this.#config, this.#files), null];
    this.#prepareSpare();
  }

  /** Only once the other is ready, since a small computer would start each at half the speed. */
  async #prepareSpare() {
    const frame = this.#frame;
    await frame.ready;
    if (frame === this.#frame && !frame.lost) this.#spare = new Frame(this.#holder, this.#config, this.#files);
  }
}

class Frame {
  /** It settles when the frame is ready, or lost. */
  ready;
  isReady = false;
  /** Why its Python can't be used, or "". */
  lost = "";
  running = null;
  used = false;
  hasDrawn = false;
  foreign = false;
  #element = document.createElement("iframe");
  #port;
  #heard = () => {};
  #finish = () => {};

  constructor(holder, { html, ...config }, files) {
    const { port1, port2 } = new MessageChannel();
    const element = this.#element;
    Object.assign(element, { sandbox: "allow-scripts allow-pointer-lock", allow: "autoplay *; gamepad *" });
    Object.assign(element, { srcdoc: html, title: "The program's window" });
    this.hide();
    this.#port = port1;
    this.ready = new Promise((done) => {
      const settle = (state) => done(Object.assign(this, state));
      const lose = (reason) => settle({ lost: String(reason).slice(0, 1000) || "it gave no reason" });
      const hand = (files) => element.contentWindow?.postMessage({ files, config }, "*", [port2]);
      element.addEventListener("load", () => files.then(hand, (error) => lose(error.message)), { once: true });
      port1.onmessage = ({ data: message }) => {
        if (message?.ready) settle({ isReady: true });
        else if (message?.failed) lose(message.failed);
        else if (message?.finished) this.#finished(message.finished);
        else if (message) this.#heard(message);
      };
    });
    holder.append(element);
  }

  run(program, heard) {
    [this.used, this.hasDrawn] = [true, false];
    this.#heard = heard;
    this.#port.postMessage({ run: { file: FILE, ...program } });
    this.running = new Promise((done) => {
      this.#finish = done;
    });
    return this.running;
  }

  /** It settles when the program has ended, which an endless loop never does. */
  stop() {
    this.#port.postMessage({ stop: true });
    return this.running;
  }

  show() {
    Object.assign(this.#element, { inert: false }).style.cssText = "z-index: 1";
  }

  /** It keeps its size, and a browser would slow down a frame that is not displayed. */
  hide() {
    Object.assign(this.#element, { inert: true }).style.cssText = "opacity: 0";
  }

  focus() {
    this.#element.contentWindow.focus();
  }

  remove() {
    this.#port.close();
    this.#element.remove();
  }

  #finished({ error, file, line, fatal }) {
    if (fatal) this.lost = "it has crashed";
    this.running = null;
    this.#finish({
      error: typeof error === "string" ? error : "",
      line: file === FILE && Number.isInteger(line) ? line : null,
    });
  }
}

async function download(sizes, report) {
  const downloads = new Downloads(new URL(".", location.href), sizes, report);
  const file = async (path) => [path, new Blob([await downloads.bytes(path)], { type: "text/javascript" })];
  const files = new Map(await Promise.all(Object.keys(sizes).map(file)));
  report(1);
  return files;
}
