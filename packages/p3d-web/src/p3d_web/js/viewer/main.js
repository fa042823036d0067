// The page of a saved scene or clip.

import { Display, notify, settings, stage } from "../display.js";
import { Store } from "../store.js";
import { unpack } from "../wire.js";
import { Controls } from "./controls.js";
import { listenForGestures } from "./gestures.js";
import { Orbit } from "./orbit.js";
import { Player } from "./player.js";
import { reframed } from "./reframing.js";

async function inflatedScene() {
  const text = atob(document.getElementById("scene").textContent);
  const packed = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) packed[k] = text.charCodeAt(k);
  const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

async function storedClip() {
  if (!window.DecompressionStream) throw new Error("this browser is too old, as it has no DecompressionStream");
  const buffer = await inflatedScene().catch(() => {
    throw new Error("this file is damaged, or too large for this device");
  });
  const [store, frames] = [new Store(), []];
  let soundtrack;
  for (let start = 0; start < buffer.byteLength; ) {
    const [message, next] = unpack(buffer, start);
    frames.push(store.receive(message));
    soundtrack ??= message.soundtrack;
    start = next;
  }
  return { frames, soundtrack };
}

class Viewer {
  #frames;
  #player;
  #display = new Display(() => this.#redraw());
  #controls = new Controls(() => this.reset());
  #orbits = [];
  #aimed = 0;
  #shown = { size: [1, 1], views: [] };
  #waiting = false;

  constructor({ frames, soundtrack }) {
    this.#frames = frames;
    this.#player = frames.length > 1 && new Player(frames.length, settings.fps, () => this.#redraw(), soundtrack);
    listenForGestures(this);
    this.#redraw();
  }

  /** Choose the topmost view under a point of the page. One that is only a HUD is passed over. */
  aim(x, y) {
    const { size, views } = this.#shown;
    const room = [stage.clientWidth, stage.clientHeight];
    const [across, down] = [x, y].map((at, k) => size[k] / 2 + (at - room[k] / 2) * this.#density);
    const found = views.findLastIndex(({ rect: [left, top, width, height], batches }) => {
      return batches.batches.length && across >= left && across < left + width && down >= top && down < top + height;
    });
    if (found >= 0) this.#aimed = found;
  }

  turn(dx, dy) {
    this.#move((orbit, camera) => orbit.turn(camera, dx, dy));
  }

  pan(dx, dy) {
    this.#move((orbit, camera) => {
      const { rect, widening = 1 } = this.#shown.views[this.#aimed];
      const share = (this.#density / rect[3]) * widening;
      orbit.pan(camera, dx * share, dy * share);
    });
  }

  zoom(factor) {
    this.#move((orbit) => orbit.zoom(factor));
  }

  reset() {
    this.#orbits = [];
    this.#redraw();
  }

  /** The picture's pixels to a logical one. */
  get #density() {
    return Math.max(this.#shown.size[0] / stage.clientWidth, this.#shown.size[1] / stage.clientHeight);
  }

  get #frame() {
    return this.#frames[this.#player ? this.#player.frame : 0];
  }

  #orbitOf(view) {
    this.#orbits[view] ??= new Orbit();
    return this.#orbits[view];
  }

  #move(change) {
    const view = this.#frame.views[this.#aimed];
    if (!view || !this.#shown.views[this.#aimed]) return;
    change(this.#orbitOf(this.#aimed), view.camera);
    this.#redraw();
  }

  #redraw() {
    if (this.#waiting) return;
    this.#waiting = true;
    requestAnimationFrame(() => {
      this.#waiting = false;
      try {
        this.#draw();
      } catch (error) {
        notify(`Can't draw: ${error.message}`);
      }
    });
  }

  #draw() {
    const frame = this.#frame;
    const [first, ...others] = frame.views;
    const alone = first && !others.length && !frame.gaps.length;
    const fills = alone && !this.#player && !first.hud.sprites.length;
    this.#shown = reframed(frame, this.#display.sizes.pixels, (view) => this.#orbitOf(view), fills);
    const { bottom, top } = alone ? first.environment : { bottom: [0, 0, 0] };
    const css = (color) => `rgb(${color.map((each) => 255 * each)})`;
    stage.style.background = bottom ? `linear-gradient(${css(top ?? bottom)}, ${css(bottom)})` : "";
    this.#display.show(this.#shown);
    this.#controls.moved = this.#orbits.some((orbit) => orbit.moved);
    notify("");
  }
}

stage.style.cursor = "grab";
// In a notebook, the focus belongs to the cells.
if (window === top) stage.focus();
storedClip()
  .then((clip) => new Viewer(clip))
  .catch((error) => notify(`Can't draw: ${error.message}`));
