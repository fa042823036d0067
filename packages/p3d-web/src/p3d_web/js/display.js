// The page's canvas and its notice. A lost WebGL context is made again from what the page holds.

import { Renderer } from "./render/renderer.js";
import { largestSide } from "./render/targets.js";

// How long the browser is given to restore a context, before a new canvas takes the old one's place.
const RESTORE_MS = 1000;
const CHECK_MS = 30;

export const settings = JSON.parse(document.body.dataset.settings);
export const stage = document.getElementById("stage");

export function notify(text) {
  const notice = document.getElementById("notice");
  notice.textContent = text;
  notice.hidden = !text;
}

/** A traceback over the whole page. An empty one takes it away. */
export function showError(text) {
  const panel = document.getElementById("error");
  panel.querySelector("pre").textContent = text;
  panel.hidden = !text;
  // The last line says what went wrong.
  panel.scrollTop = panel.scrollHeight;
}

export class Display {
  #canvas = null;
  #gl;
  #largest;
  #renderer = null;
  #lostAt = 0;
  #changed;
  #check = 0;

  /** `changed` is called when the picture must be drawn again: at another size, or in a restored context. */
  constructor(changed) {
    this.#changed = changed;
    this.#newCanvas();
    new ResizeObserver(changed).observe(stage);
    const watchDensity = () => {
      const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      query.addEventListener("change", () => [watchDensity(), changed()], { once: true });
    };
    watchDensity();
  }

  /** The stage's width and height in logical pixels, and in the screen's own. */
  get sizes() {
    const logical = [stage.clientWidth, stage.clientHeight].map((side) => Math.min(Math.max(side, 1), 16384));
    const density = Math.min(devicePixelRatio, this.#largest / Math.max(...logical));
    return { logical, pixels: logical.map((side) => Math.max(Math.round(side * density), 1)) };
  }

  /** Draw with so many samples in a pixel from now on. */
  resample(samples) {
    if (samples === settings.samples) return;
    settings.samples = samples;
    this.#newCanvas();
  }

  show(frame) {
    if (!this.#renderer && performance.now() - this.#lostAt > RESTORE_MS) this.#newCanvas();
    const [canvas, [width, height]] = [this.#canvas, frame.size];
    if (!canvas.isConnected) stage.replaceChildren(canvas);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#using((renderer) => renderer.draw(frame, true).present());
    this.#checkLater(frame);
  }

  showSvg(bytes) {
    clearTimeout(this.#check);
    const parsed = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml");
    stage.replaceChildren(parsed.documentElement);
  }

  /** The frame's pixels, without showing it. */
  read(frame) {
    if (this.#gl.isContextLost()) this.#newCanvas();
    const pixels = this.#using((renderer) => renderer.draw(frame).read());
    if (this.#gl.isContextLost()) throw new Error("WebGL was lost while it drew, perhaps for want of memory");
    return pixels;
  }

  /** A frame that stays on the screen is drawn again if it turns out to have had too few depth peels. */
  #checkLater(frame) {
    clearTimeout(this.#check);
    this.#check = setTimeout(() => {
      const wrong = this.#renderer?.guessedWrong;
      if (wrong) this.show(frame);
      else if (wrong === null) this.#checkLater(frame);
    }, CHECK_MS);
  }

  #using(work) {
    try {
      return this.#renderer && work(this.#renderer);
    } catch (error) {
      // The event that tells of a loss comes only later.
      if (!this.#gl.isContextLost()) throw error;
    }
  }

  #newCanvas() {
    const canvas = document.createElement("canvas");
    const gl = canvas.getContext("webgl2", { antialias: false, depth: false, powerPreference: "high-performance" });
    if (!gl) throw new Error("this browser has no WebGL 2, or it is turned off");
    [this.#canvas, this.#gl, this.#largest] = [canvas, gl, largestSide(gl)];
    this.#renderer = new Renderer(gl, settings.samples);
    canvas.addEventListener("webglcontextlost", (event) => {
      if (canvas !== this.#canvas) return;
      event.preventDefault();
      [this.#renderer, this.#lostAt] = [null, performance.now()];
      this.#askWhenSeen(canvas);
    });
    canvas.addEventListener("webglcontextrestored", () => {
      if (canvas !== this.#canvas) return;
      this.#renderer = new Renderer(gl, settings.samples);
      this.#changed();
    });
  }

  /** A browser has few contexts for the many viewers of a notebook, so only one that is in sight asks again. */
  #askWhenSeen(canvas) {
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.at(-1).isIntersecting) return;
      watcher.disconnect();
      if (canvas === this.#canvas) this.#changed();
    });
    setTimeout(() => watcher.observe(stage), RESTORE_MS + 50);
  }
}
