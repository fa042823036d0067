// Clips large faces to a guard band around the view (Sutherland-Hodgman), before the driver sees them.
//
// SwiftShader, which browsers use where there is no GPU, works out a triangle's slopes from its corners after rounding
// them to a sixteenth of a pixel. Those of a wide ground lie far off or behind the eye, so its texture and shadows
// would slide, and a very wide one would vanish.

import { cross, dot, minus, placed, plus, remembered, rowsOf, shiftOf, triple, unit } from "../vectors.js";

// Large faces come in small meshes, and in few of their copies.
const [MOST_FACES, MOST_COPIES] = [256, 8];
// In halves of the view's width: what is kept, and how far a corner may lie before anything is cut.
const [KEPT, HARMLESS] = [2, 16];
const INTEGER_ONE = { Int16Array: 0x7fff, Uint16Array: 0xffff };

function composed(place, rows, at, origin, rest) {
  const own = rowsOf(rows, at);
  const shift = placed(place, plus(plus(shiftOf(rows, at), origin), rest));
  return rowsOf(place).flatMap((row, k) => [
    ...[0, 1, 2].map((n) =>
      dot(
        row,
        own.map((each) => each[n]),
      ),
    ),
    shift[k],
  ]);
}

/** The largest copies of a batch, each with its number, place and tint. */
const largestCopies = remembered(({ instances, place, tint }) => {
  if (!instances) return [{ number: 0, place, tint }];
  const { rows, tints, origin, rest } = instances;
  const largest = [];
  for (let number = 0; 12 * number < rows.length; number++) {
    let size = 0;
    for (let k = 0; k < 11; k++) size += k % 4 < 3 ? Math.abs(rows[12 * number + k]) : 0;
    if (largest.length === MOST_COPIES && size <= largest.at(-1).size) continue;
    largest.push({ number, size });
    largest.sort((a, b) => b.size - a.size).splice(MOST_COPIES);
  }
  return largest
    .sort((a, b) => a.number - b.number)
    .map(({ number }) => ({
      number,
      place: composed(place, rows, 12 * number, origin, rest ? triple(rest, number) : [0, 0, 0]),
      tint: Array.from(tints.subarray(4 * number, 4 * number + 4), (each) => each / 0xffff),
    }));
});

/** The four sides at `reach`, and a plane a little before the near one. Inside, each gives no less than 0. */
function planesOf(toClip, reach) {
  const [x, y, z, w] = [0, 1, 2, 3].map((row) => [0, 4, 8, 12].map((column) => toClip[column + row]));
  const side = (row, sign, share) => w.map((each, k) => share * each + sign * row[k]);
  return [side(x, 1, reach), side(x, -1, reach), side(y, 1, reach), side(y, -1, reach), side(z, -1, KEPT)];
}

const height = (plane, point) => dot(plane, point) + plane[3];

/** A corner is the numbers of all its attributes, with its position first. */
function cutBy(corners, plane) {
  return corners.flatMap((a, k) => {
    const b = corners[(k + 1) % corners.length];
    // From the inner end, so that two faces with this edge get the same point.
    const inside = height(plane, a) >= 0;
    const [inner, outer] = inside ? [a, b] : [b, a];
    const [above, below] = [height(plane, inner), height(plane, outer)];
    const crossing =
      above >= 0 && below < 0 ? [inner.map((v, n) => v + ((outer[n] - v) * above) / (above - below))] : [];
    return inside ? [a, ...crossing] : crossing;
  });
}

/** The clipped faces of one copy. Only positions leave the mesh's space, so directions need its `orientation`. */
function pieceOf({ mesh, material }, { place, tint }, points, order, flat, planes, eye) {
  const attributes = Object.entries(GPU.meshAttributes).filter(([name]) => mesh[name] || name === "normals");
  const corners = Array.from(order).flatMap((face) => {
    const vertices = triple(mesh.faces, face);
    const [a, b, c] = vertices.map((vertex) => triple(mesh.positions, vertex));
    const valuesAt = (vertex, name, size) => {
      if (name === "positions") return points[vertex];
      if (name === "normals" && flat) return unit(cross(minus(b, a), minus(c, a)));
      const one = INTEGER_ONE[mesh[name].constructor.name] ?? 1;
      return Array.from(mesh[name].subarray(size * vertex, size * vertex + size), (each) => each / one);
    };
    const own = vertices.map((vertex) => attributes.flatMap(([name, size]) => valuesAt(vertex, name, size)));
    const polygon = planes.reduce(cutBy, own);
    return polygon.slice(2).flatMap((corner, k) => [polygon[0], polygon[k + 1], corner]);
  });
  const cut = { faces: Uint32Array.from(corners.keys()), shaded: true };
  let start = 0;
  for (const [name, size] of attributes) {
    cut[name] = new Float32Array(corners.flatMap((corner) => corner.slice(start, start + size)));
    start += size;
  }
  return { mesh: cut, material, tint, orientation: place, place: [1, 0, 0, eye[0], 0, 1, 0, eye[1], 0, 0, 1, eye[2]] };
}

/**
 * For a pass, a function that gives the copies of a batch that need cutting: the `number` of each, and a `batch` to
 * draw in its place. `order` has the faces to draw, if not all. `toClip` is by columns, and measures from the eye.
 */
export function cutterOf(toClip, eye) {
  const [kept, harmless] = [KEPT, HARMLESS].map((reach) => planesOf(toClip, reach));
  return (batch, order, flat) => {
    const { positions, faces } = batch.mesh;
    if (batch.marks) return [];
    if (Math.max(faces.length, positions.length / 3) > 3 * MOST_FACES || batch.material.billboard || batch.outline)
      return [];
    return largestCopies(batch).flatMap((copy) => {
      const points = Array.from({ length: positions.length / 3 }, (_, k) =>
        minus(placed(copy.place, triple(positions, k)), eye),
      );
      if (points.every((point) => harmless.every((plane) => height(plane, point) >= 0))) return [];
      const chosen = order ?? new Array(faces.length / 3).keys();
      return [{ number: copy.number, batch: pieceOf(batch, copy, points, chosen, flat, kept, eye) }];
    });
  };
}
