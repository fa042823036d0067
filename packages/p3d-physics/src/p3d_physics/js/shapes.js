// What a body collides as. It is built once, and all bodies and engines that have it share it.

import { rapier } from "./rapier.js";

const FIX_INTERNAL_EDGES_TWO_SIDED = 656;

export class Shapes {
  /** Its solids as 0, and its mesh as 1. */
  parts = new Map();

  /** `solids` are each a kind and its size, and `poses` has seven numbers for each, or none for one at the origin. */
  constructor(solids, poses, vertices, faces) {
    const convexes = solids.map(([kind, size]) =>
      kind === "hull" ? built(rapier.RawShape.convexHull(size), kind) : rapier.RawShape[kind](...size),
    );
    if (poses.length) {
      const [turns, positions] = [poses.filter((_, k) => k % 7 < 4), poses.filter((_, k) => k % 7 >= 4)];
      // The compound takes over its parts.
      this.parts.set(0, rapier.RawShape.compound(convexes, positions, turns, 0));
    } else if (convexes.length) this.parts.set(0, convexes[0]);
    if (vertices) {
      this.parts.set(1, built(rapier.RawShape.trimesh(vertices, faces, FIX_INTERNAL_EDGES_TWO_SIDED), "mesh"));
    }
  }

  free() {
    for (const shape of this.parts.values()) shape.free();
  }
}

function built(shape, kind) {
  if (!shape) throw new Error(`a ${kind} could not be built`);
  return shape;
}
