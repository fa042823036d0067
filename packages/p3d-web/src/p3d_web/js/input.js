// The keyboard, the mouse and gamepads, as the reports that _messages.py reads.

import { stage } from "./display.js";
import { keyName } from "./keys.js";
import { Typing } from "./typing.js";
import { clamp } from "./vectors.js";

// By their bits in `buttons`.
const BUTTONS = ["left", "right", "middle"];
// A browser may or may not pass on the Escape that frees the pointer. One this close to the freeing is the same.
const SAME_ESCAPE_MS = 200;
// While the game has the mouse, a touch that is this short and this still is a click, which lasts a few steps.
const [TAP_MS, TAP_PIXELS, CLICK_MS] = [300, 10, 60];
// A thumb has less room than a mouse.
const DRAG_GAIN = 2.5;
// The number of the gamepad that on-screen controls stand in for. No real one has it.
const STAND_IN = 255;
// What a notch of the wheel makes of a camera's distance.
export const ZOOM_PER_NOTCH = 0.87;

/** Up is positive. A browser counts pixels, lines or pages, but most also know the notches. */
export function notchesOf(event) {
  // macOS turns the wheel sideways while Shift is held.
  const axis = event.shiftKey && Math.abs(event.deltaX) > Math.abs(event.deltaY) ? "X" : "Y";
  const notches = event[`wheelDelta${axis}`] / 120 || -event[`delta${axis}`] / [100, 3, 1][event.deltaMode];
  return clamp(notches, -100, 100);
}

export class Input {
  /** While no game is on, the browser keeps its keys and its menu, so that an error can be copied. */
  playing = false;
  typing;
  #report;
  #changed;
  #keys = new Set();
  #buttons = 0;
  #place = [0, 0];
  #outside = true;
  #wantsMouse = false;
  #escapedAt = -SAME_ESCAPE_MS;
  #pads = "";
  #standIn = null;
  #fingers = new Map();
  /** The finger that is the mouse: how it came down, and where it is. */
  #finger = null;
  #byTouch = matchMedia("(pointer: coarse)").matches;

  /** `changed` is called when `awaitsClick` may have. */
  constructor(report, changed) {
    [this.#report, this.#changed] = [report, changed];
    this.typing = new Typing(report);
    addEventListener("keydown", (event) => this.playing && this.#keyDown(event));
    addEventListener("keyup", (event) => this.#keyUp(event));
    addEventListener("blur", () => this.#releaseAll());
    addEventListener("contextmenu", (event) => this.playing && event.preventDefault());
    // While the pointer is captured, Ctrl-W is more likely a slip than a wish to close the page.
    addEventListener("beforeunload", (event) => this.#locked && this.#keys.size && event.preventDefault());
    document.addEventListener("pointerlockchange", () => this.#lockChanged());
    for (const kind of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
      stage.addEventListener(kind, (event) => {
        if (this.#byTouch !== (event.pointerType === "touch")) {
          this.#byTouch = !this.#byTouch;
          changed();
        }
        if (this.#byTouch) this.#touch(event);
        else if (event.isPrimary) this.#pointer(event);
      });
    }
    // Or the middle button would start to scroll.
    stage.addEventListener("mousedown", (event) => event.button === 1 && event.preventDefault());
    stage.addEventListener("pointerenter", () => this.#cross(true));
    stage.addEventListener("pointerleave", () => this.#cross(false));
    const turn = (event) => {
      event.preventDefault();
      const notches = notchesOf(event);
      if (notches) report("wheel", notches);
    };
    stage.addEventListener("wheel", turn, { passive: false });
  }

  /** A browser gives the pointer only to a page that was just clicked or typed into. */
  get awaitsClick() {
    return this.#wantsMouse && !this.#locked && !this.#byTouch && Boolean(stage.requestPointerLock);
  }

  get #locked() {
    return document.pointerLockElement === stage;
  }

  capture(wanted) {
    this.#wantsMouse = wanted;
    if (this.awaitsClick && navigator.userActivation?.isActive) this.#lock();
    if (!wanted && this.#locked) document.exitPointerLock();
    this.#changed();
  }

  /** For a new connection, which knows of nothing that is held. */
  start() {
    this.playing = true;
    this.typing.expect([]);
    this.#reset();
  }

  stop() {
    this.playing = false;
    this.typing.expect([]);
    this.capture(false);
  }

  #reset() {
    this.#keys.clear();
    [this.#buttons, this.#pads] = [0, ""];
  }

  /** For an on-screen control that stands for a key, or for a button of the mouse. */
  press(kind, name, down) {
    this.#report(kind === "key" ? "key" : "button", name, down);
  }

  /** The bits of its buttons and its six axes, or `null` to unplug it. */
  standInForPad(reading) {
    this.#standIn = reading && [STAND_IN, reading[0], reading[1].map((axis) => coarse(axis))];
    this.pollPads();
  }

  /** Gamepads have no events, so each frame asks. */
  pollPads() {
    const pads = [...gamepads()].filter((pad) => pad?.connected && pad.mapping === "standard");
    const readings = pads.map(({ index, buttons, axes }) => [
      index,
      buttons.slice(0, 17).reduce((bits, button, k) => bits | (Number(button.pressed) << k), 0),
      [0, 1, 2, 3]
        .map((k) => axes[k])
        .concat([6, 7].map((k) => buttons[k]?.value))
        .map(coarse),
    ]);
    // It is for those who have no other, and a page in a frame may be touched without getting the focus.
    const state = JSON.stringify(
      this.#standIn && !pads.length ? [[this.#standIn], true] : [readings, document.hasFocus()],
    );
    if (state !== this.#pads) this.#report("pads", ...JSON.parse(state));
    this.#pads = state;
  }

  /** Raw movement has none of the desktop's acceleration, but not every system offers it. */
  #lock() {
    stage
      .requestPointerLock({ unadjustedMovement: true })
      ?.catch((error) => error.name === "NotSupportedError" && stage.requestPointerLock())
      // It is refused for a while after Escape. The notice then stays, and the next click tries again.
      .catch(() => {});
  }

  #lockChanged() {
    const escaped = !this.#locked && this.#wantsMouse && document.hasFocus();
    if (escaped && performance.now() - this.#escapedAt > SAME_ESCAPE_MS) {
      this.#escapedAt = performance.now();
      for (const down of [true, false]) this.#report("key", "escape", down);
    }
    if (this.#locked && !this.#wantsMouse) document.exitPointerLock();
    this.#outside = true;
    this.#changed();
  }

  #keyDown(event) {
    const name = keyName(event.code);
    // F5 reloads the page, so the game's F5 is the one with Shift.
    if (name === "f5" && (!event.shiftKey || event.ctrlKey)) return;
    // AltGr is Ctrl and Alt on Windows, and it types.
    const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const taker = this.typing.keyDown(event, name, shortcut);
    if (taker === "done") return;
    const forBrowser = (shortcut && /^[rlt0=+-]$/i.test(event.key)) || name === "f11";
    if (taker === "game" && !forBrowser) event.preventDefault();
    if (name === "escape" && !event.repeat) {
      if (this.#wantsMouse && performance.now() - this.#escapedAt < SAME_ESCAPE_MS) return;
      this.#escapedAt = performance.now();
    }
    // A key that is still held from the last window is no press in this one.
    if (name && !event.repeat && !this.#keys.has(name)) {
      this.#keys.add(name);
      this.#report("key", name, true);
    }
    if (taker === "game" && !shortcut && /^[^\p{C}\p{Z}]$|^ $/u.test(event.key)) this.#report("text", event.key);
  }

  #keyUp(event) {
    const name = keyName(event.code);
    // macOS tells of no key that comes up while Command is down.
    for (const key of name?.endsWith("meta") ? [...this.#keys] : [name]) {
      if (this.#keys.delete(key)) this.#report("key", key, false);
    }
  }

  #releaseAll() {
    this.#reset();
    this.#report("blur");
    this.pollPads();
  }

  #cross(inside) {
    if (this.#wantsMouse) return;
    // The way from where the pointer left the page to where it came back is no movement of the hand.
    this.#outside = true;
    this.#report("cross", ...this.#place, inside);
  }

  #pointer(event) {
    if (this.awaitsClick && event.pointerType === "mouse") {
      // The click that takes the pointer is not for the game.
      if (event.type === "pointerup") this.#lock();
      this.#setButtons(this.#buttons & event.buttons);
      return;
    }
    if (event.type === "pointerdown" && !this.#locked) stage.setPointerCapture(event.pointerId);
    if (this.#locked) {
      if (event.movementX || event.movementY) this.#report("move", ...this.#place, event.movementX, -event.movementY);
    } else if (event.type !== "pointercancel") {
      const place = [event.clientX - stage.clientWidth / 2, stage.clientHeight / 2 - event.clientY];
      const from = this.#outside ? place : this.#place;
      this.#report("move", ...place, place[0] - from[0], place[1] - from[1]);
      [this.#place, this.#outside] = [place, false];
    }
    this.#setButtons(event.buttons);
  }

  /** The first finger on the stage is the mouse, even while others are on controls beside it. */
  #touch(event) {
    const { type, pointerId, clientX, clientY, timeStamp } = event;
    if (type === "pointerdown" && !this.#fingers.size) this.#finger = { down: event, last: event, travel: 0 };
    const finger = this.#finger;
    if (finger?.down.pointerId === pointerId) {
      if (type === "pointerup" || type === "pointercancel") this.#finger = null;
      if (!this.#wantsMouse) this.#pointer(event);
      else if (type === "pointermove") {
        const [dx, dy] = [clientX - finger.last.clientX, finger.last.clientY - clientY];
        finger.travel += Math.hypot(dx, dy);
        this.#report("move", ...this.#place, dx * DRAG_GAIN, dy * DRAG_GAIN);
      } else if (type !== "pointerdown") {
        // A finger that came down before the game took the mouse has clicked already.
        const short = type === "pointerup" && timeStamp - finger.down.timeStamp < TAP_MS;
        if (short && finger.travel < TAP_PIXELS && !this.#buttons) {
          this.#setButtons(1);
          setTimeout(() => this.#setButtons(0), CLICK_MS);
        } else this.#setButtons(0);
      }
      finger.last = event;
    }
    this.#pinch(event);
  }

  /** Two fingers that part or close turn the wheel, as they do on a touchpad. */
  #pinch({ type, pointerId, clientX, clientY }) {
    const gap = () => {
      const [a, b] = this.#fingers.values();
      return Math.max(Math.hypot(a[0] - b[0], a[1] - b[1]), 1);
    };
    const before = type === "pointermove" && this.#fingers.size === 2 && this.#fingers.has(pointerId) && gap();
    if (type === "pointerup" || type === "pointercancel") this.#fingers.delete(pointerId);
    else this.#fingers.set(pointerId, [clientX, clientY]);
    if (before && before !== gap()) this.#report("wheel", Math.log(before / gap()) / Math.log(ZOOM_PER_NOTCH));
  }

  #setButtons(buttons) {
    BUTTONS.forEach((name, k) => {
      if ((buttons ^ this.#buttons) & (1 << k)) this.#report("button", name, Boolean(buttons & (1 << k)));
    });
    this.#buttons = buttons;
  }
}

/** The page around an iframe may forbid them. */
function gamepads() {
  try {
    return navigator.getGamepads();
  } catch {
    return [];
  }
}

/** So that a stick that only trembles sends nothing. */
function coarse(value = 0) {
  return Math.round(clamp(value, -1, 1) * 1000) / 1000;
}
