// Sorts translucent faces from back to front with a binary space partition (BSP), as the user moves the camera.
//
// Large faces whose planes cut no other divide the scene into cells, whose order is exact from every viewpoint.
// Within a cell, centres decide.

import { pivotOf } from "../render/meshes.js";
import { cross, dot, minus, norm, placed, plus, times, triple, unit } from "../vectors.js";

// Bounds on the search for dividing planes, which each frame of a clip pays for.
const [TRIES_IN_A_CELL, MOST_TESTS, DEEPEST] = [4, 100_000, 200];

function facesOf(batch) {
  const { mesh, place, material } = batch;
  // A billboard turns, so only its centre has a lasting place.
  const point = (vertex) => placed(place, material.billboard ? pivotOf(mesh, vertex) : triple(mesh.positions, vertex));
  return Array.from({ length: mesh.faces.length / 3 }, (_, number) => {
    const [a, b, c] = triple(mesh.faces, number).map(point);
    const normal = cross(minus(b, a), minus(c, a));
    return { batch, number, corners: [a, b, c], centre: times(plus(plus(a, b), c), 1 / 3), normal, area: norm(normal) };
  });
}

/** The faces behind, in and ahead of a face's plane, or `null` if it cuts one. */
function sidesOf({ normal, corners: [origin], area }, faces) {
  const [axis, sides] = [unit(normal), [[], [], []]];
  const level = dot(axis, origin);
  // Vertices were rounded to float32, so a face on the plane misses it by about this much.
  const tolerance = 1e-5 * Math.sqrt(area);
  for (const face of faces) {
    const heights = face.corners.map((corner) => dot(axis, corner) - level);
    const [behind, ahead] = [Math.min(...heights) < -tolerance, Math.max(...heights) > tolerance];
    if (behind && ahead) return null;
    sides[1 - behind + ahead].push(face);
  }
  return sides;
}

/** `faces` are sorted from the largest down. */
function divided(faces, budget, depth = 0) {
  for (const face of faces.length > 1 && depth < DEEPEST ? faces.slice(0, TRIES_IN_A_CELL) : []) {
    budget.tests -= faces.length;
    if (budget.tests < 0 || !face.area) break;
    const sides = sidesOf(face, faces);
    if (!sides) continue;
    const [behind, ahead] = [sides[0], sides[2]].map((side) => divided(side, budget, depth + 1));
    return { plane: face, faces: sides[1], behind, ahead };
  }
  return { faces };
}

/** A function that gives a camera's list of these batches. Each has one instance. */
export function sorterOf(batches) {
  const all = batches.flatMap(facesOf).sort((a, b) => b.area - a.area);
  const root = divided(all, { tests: MOST_TESTS + 4 * all.length });
  return ({ eye, axes: [, , forward], ortho }) => {
    const list = { batches: [], counts: [], order: [] };
    const visit = ({ plane, faces, behind, ahead }) => {
      const inFront = plane && dot(plane.normal, ortho ? times(forward, -1) : minus(eye, plane.corners[0])) > 0;
      if (plane) visit(inFront ? behind : ahead);
      else faces.sort((a, b) => dot(b.centre, forward) - dot(a.centre, forward));
      for (const { batch, number } of faces) {
        if (list.batches.at(-1) !== batch) list.counts[list.batches.push(batch) - 1] = 0;
        list.counts[list.counts.length - 1]++;
        list.order.push(number);
      }
      if (plane) visit(inFront ? ahead : behind);
    };
    visit(root);
    return list;
  };
}
