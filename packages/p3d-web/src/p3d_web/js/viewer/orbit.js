// How far the user has taken a camera from where the program put it.

import { clamp, dot, norm, plus, rotated } from "../vectors.js";

const RADIANS_PER_PIXEL = (0.4 * Math.PI) / 180;
const ZOOM_RANGE = [1e-3, 1e2];

export class Orbit {
  #yaw = 0;
  #pitch = 0;
  #zoom = 1;
  #pan = [0, 0, 0];

  get moved() {
    return Boolean(this.#yaw || this.#pitch || norm(this.#pan)) || this.#zoom !== 1;
  }

  /** By logical pixels, with y down. `first` is the program's camera. */
  turn(first, dx, dy) {
    this.#yaw -= dx * RADIANS_PER_PIXEL;
    this.#pitch = shortOfThePoles(first, this.#pitch + dy * RADIANS_PER_PIXEL);
  }

  /** By shares of the view's height. What lies as deep as the target stays under the pointer. */
  pan(first, dx, dy) {
    const { axes, half, ortho, distance } = this.camera(first);
    const height = 2 * half * (ortho ? 1 : distance);
    this.#pan = plus(plus(this.#pan, axes[0], -dx * height), axes[1], dy * height);
  }

  zoom(factor) {
    this.#zoom = clamp(this.#zoom * factor, ...ZOOM_RANGE);
  }

  camera(first) {
    const [zoom, pitch] = [this.#zoom, shortOfThePoles(first, this.#pitch)];
    const axes = first.axes.map((axis) => rotated(rotated(axis, first.axes[0], -pitch), first.up, this.#yaw));
    const target = plus(plus(first.eye, first.axes[2], first.distance), this.#pan);
    const distance = first.distance * (first.ortho ? 1 : zoom);
    const far = first.far * Math.max(zoom, 1) + distance + norm(this.#pan);
    const lens = first.ortho ? { half: first.half * zoom } : { near: first.near * Math.min(zoom, 1) };
    return { ...first, ...lens, far, axes, distance, target, eye: plus(target, axes[2], -distance) };
  }
}

function shortOfThePoles({ axes, up }, pitch) {
  const height = Math.asin(clamp(-dot(axes[2], up), -1, 1));
  return clamp(pitch, -Math.PI / 2 - height, Math.PI / 2 - height);
}
