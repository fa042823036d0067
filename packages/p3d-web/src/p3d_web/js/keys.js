// From the codes of a browser, which say where a key is whatever the layout, to p3d's names.

const SIGNS = "Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash";
const PLAIN = "Space Enter Escape Tab Backspace Insert Delete Home End Pause";
const NAMES = new Map([
  ...SIGNS.split(" ").map((code, k) => [code, "`-=[]\\;',./"[k]]),
  ...PLAIN.split(" ").map((code) => [code, code.toLowerCase()]),
  ...Object.entries({ Shift: "shift", Control: "ctrl", Alt: "alt", Meta: "meta" }).flatMap(([code, name]) => [
    [`${code}Left`, name],
    [`${code}Right`, `right-${name}`],
  ]),
  ...Object.entries({
    PageUp: "page-up",
    PageDown: "page-down",
    CapsLock: "caps-lock",
    NumLock: "num-lock",
    ScrollLock: "scroll-lock",
    PrintScreen: "print-screen",
    ContextMenu: "menu",
    NumpadEnter: "numpad-enter",
    NumpadAdd: "numpad-plus",
    NumpadSubtract: "numpad-minus",
    NumpadMultiply: "numpad-times",
    NumpadDivide: "numpad-divide",
    NumpadDecimal: "numpad-dot",
  }),
]);

export function keyName(code) {
  const plain = /^(?:Key([A-Z])|Digit(\d)|Arrow(Up|Down|Left|Right)|(F(?:[1-9]|1[0-2])))$/.exec(code);
  if (plain) return plain.slice(1).join("").toLowerCase();
  return /^Numpad\d$/.test(code) ? `numpad-${code.at(-1)}` : NAMES.get(code);
}
