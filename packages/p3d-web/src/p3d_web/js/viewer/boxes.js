// Boxes around batches, each a centre and a half size.

import { dot, minus, placed, plus, remembered, rowsOf, shiftOf, times, triple } from "../vectors.js";

// Each box costs time whenever the camera pans.
const MOST_APART = 4096;

/** The box around the `count` boxes that `boxAt` gives. */
export function around(count, boxAt) {
  const [low, high] = [Infinity, -Infinity].map((each) => [each, each, each]);
  for (let n = 0; n < count; n++) {
    const { centre, half } = boxAt(n);
    for (let k = 0; k < 3; k++) {
      low[k] = Math.min(low[k], centre[k] - half[k]);
      high[k] = Math.max(high[k], centre[k] + half[k]);
    }
  }
  return { centre: times(plus(low, high), 1 / 2), half: times(minus(high, low), 1 / 2) };
}

export const moved = ({ centre, half }, rows, shift) => ({
  centre: plus(
    rows.map((row) => dot(row, centre)),
    shift,
  ),
  half: rows.map((row) => dot(row.map(Math.abs), half)),
});

const meshBox = remembered(
  (mesh) =>
    mesh.box ?? around(mesh.faces.length, (k) => ({ centre: triple(mesh.positions, mesh.faces[k]), half: [0, 0, 0] })),
);

export const boxOf = remembered(({ mesh, instances, place }) => {
  const [own, rows] = [meshBox(mesh), instances?.rows];
  if (!instances) return moved(own, rowsOf(place), shiftOf(place));
  const all = around(rows.length / 12, (k) => moved(own, rowsOf(rows, 12 * k), shiftOf(rows, 12 * k)));
  return moved(all, rowsOf(place), placed(place, instances.origin));
});

/** One box for each of a few instances that lie far apart, or else that of the whole batch. */
export const boxesOf = remembered((batch) => {
  const { mesh, instances, place } = batch;
  if (!instances?.rest || instances.rows.length > 12 * MOST_APART) return [boxOf(batch)];
  return Array.from({ length: instances.rows.length / 12 }, (_, k) => {
    const shift = plus(shiftOf(instances.rows, 12 * k), triple(instances.rest, k));
    return moved(moved(meshBox(mesh), rowsOf(instances.rows, 12 * k), shift), rowsOf(place), shiftOf(place));
  });
});
