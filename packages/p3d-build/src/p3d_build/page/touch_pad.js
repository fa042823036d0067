// On-screen sticks and buttons, for touch screens. browser/touch_layout.py says which, and what each stands for.

// By their places in a browser's standard gamepad. The triggers come after the sticks' four axes.
const PAD_BUTTONS = [
  ...["a", "b", "x", "y", "left-bumper", "right-bumper", "", "", "back", "start"],
  ...["left-stick", "right-stick", "up", "down", "left", "right"],
];
const STICK_AXES = { left: 0, right: 2 };
const TRIGGERS = ["left_trigger", "right_trigger"];
const WAYS = { up: [0, -1], left: [-1, 0], down: [0, 1], right: [1, 0] };
// A stick that stands for keys presses none until it is this far out, and then those within 60° of its direction.
const [LEAST_PUSH, LEAST_COSINE] = [0.35, 0.5];
// How far the knob goes, as a share of the stick's width.
const TRAVEL = 0.3;

export class TouchPad {
  #root = element("div", "touch-pad", document.body);
  #input;
  #controls = new Map();
  #groups;
  /** What each control presses now. A target is a kind (key, button or mouse) and a name. */
  #held = new Map();
  #axes = [0, 0, 0, 0];
  #pressed = new Set();
  #isPad = false;
  /** Whether the player has only fingers, as far as can be told. */
  #inUse = matchMedia("(pointer: coarse)").matches;

  /** `input` is the page's `Input`. */
  constructor(input) {
    this.#input = input;
    const [left, right] = ["left", "right"].map((side) => element("div", `side ${side}`, this.#root));
    const menu = element("div", "menu", left);
    this.#groups = { menu, buttons: element("div", "buttons", right), left, right };
    this.#addToggle(menu);
    this.#root.addEventListener("contextmenu", (event) => event.preventDefault());
    // Or a tap would take the focus from the game, and two would zoom.
    this.#root.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    addEventListener("pointerdown", ({ pointerType }) => this.#use(pointerType !== "mouse"), true);
    addEventListener("keydown", ({ target }) => target.tagName !== "INPUT" && this.#use(false));
    addEventListener("gamepadconnected", ({ gamepad }) => gamepad.mapping === "standard" && this.#use(false));
    addEventListener("blur", () => this.#letGo());
    this.#refresh();
  }

  /** Controls that stay keep their fingers. With no layout, all go. */
  show({ sticks = {}, buttons = [], menu = [] } = {}) {
    const wanted = [
      ...Object.entries(sticks).map(([side, ways]) => [side, ways, () => this.#stick(side, ways)]),
      ...buttons.map((button) => ["buttons", button, () => this.#button(...button)]),
      ...menu.map((button) => ["menu", button, () => this.#button(...button)]),
    ];
    const before = this.#controls;
    this.#controls = new Map();
    for (const [order, [group, what, make]] of wanted.entries()) {
      const id = JSON.stringify([group, what]);
      const control = before.get(id) ?? this.#groups[group].appendChild(make());
      control.style.order = order + 1;
      control.classList.toggle("main", what === buttons[0]);
      before.delete(id);
      this.#controls.set(id, control);
    }
    for (const control of before.values()) {
      control.dispatchEvent(new Event("release"));
      control.remove();
    }
    const targets = [...buttons, ...menu].map(([target]) => target);
    this.#isPad =
      targets.some(([kind]) => kind === "button") ||
      Object.values(sticks).some((ways) => !ways || Object.values(ways)[0][0] === "button");
    this.#root.classList.toggle("two-sticks", "right" in sticks);
    this.#root.classList.toggle("many", buttons.length > 4);
    this.#refresh();
  }

  #use(inUse) {
    if (inUse === this.#inUse) return;
    this.#inUse = inUse;
    if (!inUse) this.#letGo();
    this.#refresh();
  }

  #refresh() {
    this.#root.hidden = !this.#inUse || !this.#controls.size;
    this.#send();
  }

  #letGo() {
    for (const control of this.#controls.values()) control.dispatchEvent(new Event("release"));
  }

  /** For when they cover something of the game's. */
  #addToggle(menu) {
    const toggle = Object.assign(element("div", "toggle", menu), { role: "button", ariaLabel: "Hide the controls" });
    toggle.addEventListener("pointerdown", () => {
      this.#letGo();
      toggle.ariaLabel = `${this.#root.classList.toggle("folded") ? "Show" : "Hide"} the controls`;
    });
  }

  #button(target, label) {
    const button = Object.assign(element("div", "button"), { role: "button", textContent: label });
    button.classList.toggle("word", label.length > 2);
    if (target[0] === "button") button.dataset.pad = target[1];
    return this.#follow(button, (event) => (event ? [target] : []));
  }

  #stick(side, ways) {
    const stick = Object.assign(element("div", "stick"), { role: "group", ariaLabel: `The ${side} stick` });
    for (const way of Object.keys(ways ?? WAYS)) element("div", `way ${way}`, stick);
    const knob = element("div", "knob", stick);
    return this.#follow(stick, (event) => {
      const { left, top, width } = stick.getBoundingClientRect();
      const offset = event ? [event.clientX - left - width / 2, event.clientY - top - width / 2] : [0, 0];
      const [x, y] = offset.map((each) => each / Math.max(Math.hypot(...offset), width * TRAVEL, 1));
      knob.style.translate = `${x * width * TRAVEL}px ${y * width * TRAVEL}px`;
      if (!ways) this.#axes.splice(STICK_AXES[side], 2, x, y);
      const push = Math.hypot(x, y);
      const points = (way) => push > LEAST_PUSH && x * WAYS[way][0] + y * WAYS[way][1] > push * LEAST_COSINE;
      return Object.entries(ways ?? {}).flatMap(([way, target]) => (points(way) ? [target] : []));
    });
  }

  /** The first finger on a control has it, wherever it slides. `targetsAt` gets its event, or none once it lifts. */
  #follow(control, targetsAt) {
    let finger;
    const update = (event) => {
      finger = event?.pointerId;
      control.classList.toggle("held", Boolean(event));
      this.#held.set(control, targetsAt(event));
      if (!event) this.#held.delete(control);
      this.#send();
    };
    control.addEventListener("pointerdown", (event) => {
      if (finger !== undefined) return;
      control.setPointerCapture(event.pointerId);
      update(event);
    });
    control.addEventListener("pointermove", (event) => event.pointerId === finger && update(event));
    for (const kind of ["pointerup", "pointercancel"]) {
      control.addEventListener(kind, (event) => event.pointerId === finger && update());
    }
    control.addEventListener("release", () => update());
    return control;
  }

  /** At once, and not with the next frame, so that the shortest tap counts. */
  #send() {
    const targets = [...this.#held.values()].flat();
    const now = new Set(targets.filter(([kind]) => kind !== "button").map((target) => target.join(" ")));
    for (const each of this.#pressed) if (!now.has(each)) this.#input.press(...each.split(" "), false);
    for (const each of now) if (!this.#pressed.has(each)) this.#input.press(...each.split(" "), true);
    this.#pressed = now;
    const held = new Set(targets.filter(([kind]) => kind === "button").map(([, name]) => name));
    const buttons = PAD_BUTTONS.reduce((bits, name, k) => bits | (Number(held.has(name)) << k), 0);
    const axes = [...this.#axes, ...TRIGGERS.map((name) => Number(held.has(name)))];
    this.#input.standInForPad(this.#isPad && this.#inUse ? [buttons, axes] : null);
  }
}

function element(tag, className, parent) {
  const made = Object.assign(document.createElement(tag), { className });
  parent?.append(made);
  return made;
}
