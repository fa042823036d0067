// What a viewer shows over its scene: a hint of the controls, or, once the camera has moved, a way back.

import { stage } from "../display.js";

const FOR_MOUSE = ["Drag to turn", "Right-drag to pan", "Scroll to zoom"];
const FOR_TOUCH = ["Drag to turn", "Two fingers to pan", "Pinch to zoom"];
const HINT_MS = 8000;

const element = (tag, fields) => Object.assign(document.createElement(tag), fields);

export class Controls {
  #hint = element("p", { id: "hint" });
  #button = element("button", { id: "reset", textContent: "Reset view", title: "Reset view (R)", hidden: true });
  #fade;

  constructor(reset) {
    const tips = matchMedia("(pointer: coarse)").matches ? FOR_TOUCH : FOR_MOUSE;
    this.#hint.append(...tips.map((textContent) => element("span", { textContent })));
    this.#button.addEventListener("click", reset);
    const overlay = element("aside", { id: "controls" });
    overlay.append(this.#hint, this.#button);
    stage.after(overlay);
    this.#fade = this.#hint.animate(
      { opacity: [1, 1, 0], offset: [0, 0.95, 1] },
      { duration: HINT_MS, fill: "forwards" },
    );
    // For whoever comes to it late, as in a notebook.
    stage.addEventListener("pointerenter", () => this.#fade.play());
  }

  set moved(moved) {
    [this.#hint.hidden, this.#button.hidden] = [moved, !moved];
  }
}
