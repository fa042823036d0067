// The resources that _encoder.py has sent, with the numbers by which they name each other replaced by objects.

import { posedMesh } from "./poses.js";

const RUNS = true;
// For each kind, the fields that name others: their kind, and whether they come as runs.
const LINKS = {
  frame: { views: ["view"] },
  texture: { views: ["view"] },
  view: {
    environment: ["environment"],
    lights: ["light"],
    lamps: ["lamps"],
    batches: ["list"],
    culled: ["list"],
    solids: ["solid"],
    hud: ["hud"],
  },
  environment: { reflections: ["radiance"], sky: ["radiance"] },
  light: { maps: ["map"] },
  map: { casters: ["list"] },
  list: { batches: ["batch", RUNS] },
  batch: { mesh: ["mesh"], marks: ["marks"], material: ["material"], instances: ["instances"] },
  mesh: { rest: ["mesh"], deformer: ["deformer"] },
  material: { maps: ["sampler"] },
  sampler: { texture: ["texture"] },
  solid: { batch: ["batch"] },
  hud: { sprites: ["sprite", RUNS] },
  sprite: { texture: ["texture"] },
};

function numbersIn(runs) {
  const numbers = [];
  for (let k = 0, next = 0; k < runs.length; k += 2) {
    next += runs[k];
    for (let left = runs[k + 1]; left > 0; left--) numbers.push(next++);
  }
  return numbers;
}

export class Store {
  #held = new Map();

  /** Take in a message, and return its frame. Nothing of it is on the GPU yet, so it outlasts a lost context. */
  receive({ add, free, frame }) {
    for (const [kind, number, fields] of add) this.#held.set(`${kind} ${number}`, this.#linked(kind, fields));
    for (const [kind, number] of free) this.#held.delete(`${kind} ${number}`);
    return frame && this.#linked("frame", frame);
  }

  #linked(kind, fields) {
    for (const [name, [other, runs]] of Object.entries(LINKS[kind] ?? {})) {
      const find = (number) => this.#held.get(`${other} ${number}`);
      const value = runs ? numbersIn(fields[name]) : fields[name];
      if (value !== null && value !== undefined) fields[name] = Array.isArray(value) ? value.map(find) : find(value);
    }
    return fields.deformer ? posedMesh(fields) : fields;
  }
}
