// The module that _rapier_js.py imports.

import { Engine } from "./engine.js";
import * as probe from "./probe.js";
import { freeTemporaries } from "./rapier.js";
import { Shapes } from "./shapes.js";

export { memoryBytes, ready } from "./rapier.js";

export const functions = {
  ...probe,
  engine: (snapshot, ...gravity) => new Engine(gravity, snapshot),
  shapes: (...parts) => new Shapes(...parts),
};

/** Every call comes through here, to an engine or to `functions`, so that what it made on the way is freed. */
export function call(target, name, ...values) {
  try {
    return target[name](...values);
  } finally {
    freeTemporaries();
  }
}
