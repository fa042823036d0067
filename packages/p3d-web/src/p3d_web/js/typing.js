// Typing areas. An unseen <input> lies over the active one, since only that gets a phone's keyboard, an input
// method, dead keys and pasted text. Changes of its value are reported as text and as taps of Backspace.

import { stage } from "./display.js";

// The value starts with this, so that a phone's Backspace always has something to delete.
const START = " ";
// In code points. _messages.py refuses a longer report.
const [LONGEST_PASTE, LONGEST_REPORT] = [10000, 500];
// The game acts on these itself. A phone gives them no `code`.
const EDITING = /^(Backspace|Delete|Enter|Tab|Escape|Home|End|Page\w+|Arrow\w+)$/;

export class Typing {
  #field = document.createElement("input");
  #report;
  #areas = [];
  #sent = START;
  #composing = "";
  #copying = false;
  #byTouch = matchMedia("(pointer: coarse)").matches;

  constructor(report) {
    this.#report = report;
    const field = this.#field;
    Object.assign(field, { id: "typing", value: START, tabIndex: -1, spellcheck: false, ariaLabel: "Text" });
    for (const name of ["autocomplete", "autocorrect", "autocapitalize"]) field.setAttribute(name, "off");
    document.body.append(field);
    field.addEventListener("input", (event) => this.#changed(event.isComposing ? (event.data ?? "") : ""));
    field.addEventListener("compositionend", () => this.#changed(""));
    field.addEventListener("blur", () => this.#reset());
    field.addEventListener("paste", (event) => {
      event.preventDefault();
      this.#reset();
      this.#type(event.clipboardData.getData("text/plain").replace(/^[\r\n]+|[\r\n]+$/g, ""));
    });
    stage.addEventListener("pointerdown", (event) => this.#pointerDown(event), { capture: true });
    // Or the stage would take the focus, and a phone's keyboard would go down.
    stage.addEventListener("mousedown", (event) => this.#areaAt(event) && event.preventDefault());
    // A phone shows its keyboard only during a tap, so that can't wait for the game's answer.
    stage.addEventListener("click", (event) => this.#focus(this.#areaAt(event) ?? (!this.#byTouch && this.#active)));
  }

  get #active() {
    return this.#areas.findLast((area) => area.active);
  }

  get #focused() {
    return document.activeElement === this.#field;
  }

  /** Each area has the fields of a `TypingArea`. */
  expect(areas) {
    const before = this.#active;
    this.#areas = areas;
    const copied = this.#active?.copied;
    if (this.#copying && copied && copied !== before?.copied) {
      this.#copying = false;
      copy(copied);
    }
    if (this.#active && (this.#focused || !this.#byTouch)) this.#focus(this.#active);
    else if (this.#focused && (before || !areas.length)) stage.focus();
  }

  /**
   * What becomes of a key: "game" is as ever; with "field" the game hears of the key, but its text comes from
   * the field; and with "done" the game has had all that it gets.
   */
  keyDown(event, name, shortcut) {
    this.#focus(this.#active);
    if (!this.#focused) return "game";
    // 229 is the code of every key that an input method has taken.
    if (event.isComposing || event.keyCode === 229) return "done";
    if (EDITING.test(event.key)) {
      this.#reset();
      if (!name) this.#tap(event.key.replace("Arrow", "").replace("Page", "page-").toLowerCase());
      return "game";
    }
    // Shortcuts go by the letter on the key, unless the layout has no Latin letters.
    const letter = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() : name;
    if (shortcut && /^[acvx]$/.test(letter)) {
      this.#reset();
      if ("cx".includes(letter)) {
        this.#copying = true;
        copy(this.#active?.selected);
      }
      if (letter !== "v") event.preventDefault();
      this.#tap(letter);
      return "done";
    }
    return shortcut || /^F\d+$/.test(event.key) ? "game" : "field";
  }

  #areaAt({ clientX, clientY }) {
    return this.#areas.findLast(
      ({ x, y, width, height }) => x <= clientX && clientX < x + width && y <= clientY && clientY < y + height,
    );
  }

  #focus(area) {
    if (!area) return;
    const { x, y, width, height } = area;
    Object.assign(this.#field.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    if (this.#focused) return;
    this.#field.focus({ preventScroll: true });
    this.#reset();
  }

  /** Unfinished text is kept as it stands, before the game hears of the press. */
  #pointerDown(event) {
    this.#byTouch = event.pointerType !== "mouse";
    if (this.#composing) stage.focus();
    this.#reset();
  }

  /** The field forgets what was typed, since the game's caret may no longer be after it. */
  #reset() {
    if (this.#composing) this.#changed("");
    this.#field.value = this.#sent = START;
    if (this.#focused) this.#field.setSelectionRange(START.length, START.length);
  }

  #changed(composing) {
    const { value } = this.#field;
    const finished = value.slice(0, value.length - composing.length);
    const [before, now] = [this.#sent, finished].map(graphemes);
    // Text that only grows is sent as it comes, even a mark that joins the last letter.
    const same = finished.startsWith(this.#sent) ? before.length : before.findIndex((each, k) => each !== now[k]);
    const added = finished.slice(before.slice(0, same).join("").length);
    if (this.#composing && (same < before.length || !(added || composing))) this.#report("compose", "");
    for (let k = same; k < before.length; k++) this.#tap("backspace");
    this.#type(added);
    if (composing) this.#report("compose", codePoints(composing).slice(0, LONGEST_REPORT).join(""));
    [this.#sent, this.#composing] = [finished, composing];
    if (!value) this.#reset();
  }

  #type(text) {
    const points = codePoints(text);
    while (points.length) this.#report("text", points.splice(0, LONGEST_REPORT).join(""));
  }

  #tap(key) {
    for (const down of [true, false]) this.#report("key", key, down);
  }
}

function copy(text) {
  if (text) navigator.clipboard?.writeText(text).catch(() => {});
}

function graphemes(text) {
  return Intl.Segmenter ? Array.from(new Intl.Segmenter().segment(text), (each) => each.segment) : [...text];
}

function codePoints(text) {
  return [
    ...text
      .slice(0, LONGEST_PASTE)
      .replace(/\p{Cc}+/gu, " ")
      .replace(/\p{Cs}/gu, ""),
  ];
}
