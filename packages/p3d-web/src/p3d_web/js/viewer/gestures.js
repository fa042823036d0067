// The mouse, fingers and keys of a viewer, as turning, panning and zooming.

import { stage } from "../display.js";
import { notchesOf, ZOOM_PER_NOTCH } from "../input.js";

const PIXELS_PER_KEY = 15;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `controls` has `aim(x, y)`, which chooses a view, and `turn(dx, dy)`, `pan(dx, dy)`, `zoom(factor)`, `reset()`. */
export function listenForGestures(controls) {
  const pointers = new Map();
  stage.addEventListener("pointerdown", (event) => {
    if (!pointers.size) controls.aim(event.clientX, event.clientY);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    stage.setPointerCapture(event.pointerId);
  });
  for (const kind of ["pointerup", "pointercancel"]) {
    stage.addEventListener(kind, (event) => pointers.delete(event.pointerId));
  }
  stage.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = [event.clientX, event.clientY];
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const other = [...pointers.values()].find((place) => place !== from);
    pointers.set(event.pointerId, to);
    if (other) {
      const gap = (place) => Math.max(Math.hypot(place[0] - other[0], place[1] - other[1]), 1);
      controls.pan(dx / 2, dy / 2);
      controls.zoom(gap(from) / gap(to));
    } else if (event.shiftKey || event.buttons & 6) controls.pan(dx, dy);
    else controls.turn(dx, dy);
  });
  const wheel = (event) => {
    event.preventDefault();
    controls.aim(event.clientX, event.clientY);
    // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
    const pinch = event.ctrlKey && Math.abs(event.deltaY) < 50;
    controls.zoom(pinch ? Math.exp(event.deltaY / 100) : ZOOM_PER_NOTCH ** notchesOf(event));
  };
  stage.addEventListener("wheel", wheel, { passive: false });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener("mousedown", (event) => event.button === 1 && event.preventDefault());
  stage.addEventListener("dblclick", () => controls.reset());
  // A click leaves the keys with the scene. A slider or button keeps them only if it was reached with Tab.
  for (const kind of ["pointerup", "click"]) {
    addEventListener(kind, (event) => (kind !== "click" || event.detail) && stage.focus({ preventScroll: true }));
  }
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const way = ARROWS[event.key]?.map((sign) => sign * PIXELS_PER_KEY);
    if (way && event.target instanceof HTMLInputElement) return;
    if (way) controls[event.shiftKey ? "pan" : "turn"](...way);
    else if (/^[-+=]$/.test(event.key)) controls.zoom(event.key === "-" ? 1 / ZOOM_PER_NOTCH : ZOOM_PER_NOTCH);
    else if (/^r$/i.test(event.key)) controls.reset();
    else return;
    event.preventDefault();
  });
}
