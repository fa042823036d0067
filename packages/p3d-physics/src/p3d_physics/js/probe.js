// What is asked of one collider at the origin, with no simulation.

import { rapier, rotation, scratch, temporary, UNTURNED, vector, written, ZERO } from "./rapier.js";
import { World } from "./world.js";

/** The distance and the normal of the nearest hit. */
export function cast(shapes, within, ...ray) {
  const [pose, line] = [
    [vector(ZERO), rotation(UNTURNED)],
    [vector(ray), vector(ray, 3)],
  ];
  const [nearest] = [...shapes.parts.values()]
    .map((shape) => temporary(shape.castRayAndGetNormal(...pose, ...line, within, true)))
    .filter(Boolean)
    .sort((a, b) => a.time_of_impact() - b.time_of_impact());
  nearest?.normal(scratch);
  return nearest && [nearest.time_of_impact(), ...written(3)];
}

/** Of the solids: the mass, the principal moments, their axes, and the centre of mass. */
export function inertia(shapes) {
  const world = temporary(new World(ZERO));
  const [bodies, handle] = [world.bodies, world.addBody(0, [shapes.parts.get(0)], { kind: "dynamic" })];
  bodies.rbRecomputeMassPropertiesFromColliders(handle, world.colliders);
  const parts = Object.entries({ rbPrincipalInertia: 3, rbPrincipalInertiaLocalFrame: 4, rbLocalCom: 3 });
  const numbers = parts.flatMap(([getter, count]) => {
    bodies[getter](handle, scratch);
    return written(count);
  });
  return [bodies.rbMass(handle), ...numbers];
}

/** The mesh as a snapshot has it: the bytes in which a world with the mesh differs from one with a triangle. */
export function meshBytes(shapes) {
  const triangle = rapier.RawShape.trimesh(Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0), Uint32Array.of(0, 1, 2), 0);
  const [own, other] = [shapes.parts.get(1), temporary(triangle)].map((shape) => {
    const world = temporary(new World(ZERO));
    world.addBody(0, [shape], { kind: "fixed" });
    return world.serialized();
  });
  const start = other.findIndex((byte, k) => byte !== own[k]);
  const last = other.findLastIndex((byte, k) => byte !== own[k + own.length - other.length]);
  return own.subarray(start, last + 1 + own.length - other.length);
}
