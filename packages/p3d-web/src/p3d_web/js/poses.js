// The meshes of poses, by morph targets and linear blend skinning, as in the core's deformer.py.

import { cross, dot, rowsOf } from "./vectors.js";

/** For normals: each matrix's cofactors, all scaled to one size, and with no shift. */
function normalMatrices(matrices) {
  const result = new Float32Array(matrices.length);
  for (let at = 0; at < matrices.length; at += 12) {
    const [a, b, c] = rowsOf(matrices, at);
    const rows = [cross(b, c), cross(c, a), cross(a, b)];
    const size = (dot(a, rows[0]) < 0 ? -1 : 1) * (Math.hypot(...rows.flat()) || 1);
    for (let k = 0; k < 9; k++) result[at + k + Math.floor(k / 3)] = rows[Math.floor(k / 3)][k % 3] / size;
  }
  return result;
}

function morphed({ base, targets }, weights) {
  if (!targets || !weights.some(Boolean)) return base;
  const result = base.slice();
  weights.forEach((weight, target) => {
    if (weight) for (let k = 0; k < base.length; k++) result[k] += weight * targets[target * base.length + k];
  });
  return result;
}

/** One attribute, for all the copies that the mesh has. */
function moved({ rest, deformer, weights }, attribute, m) {
  const { joints, shares, influences } = deformer;
  const [result, length] = [new Float32Array(rest.positions.length), attribute.base.length];
  const copies = result.length / length;
  const targets = weights.length / copies;
  for (let copy = 0; copy < copies; copy++) {
    const source = morphed(attribute, weights.subarray(copy * targets, (copy + 1) * targets));
    const first = copy * (m.length / copies);
    for (let k = 0; k < shares.length; k++) {
      if (!shares[k]) continue;
      const from = 3 * Math.floor(k / influences);
      for (let axis = 0; axis < 3; axis++) {
        const at = first + 12 * joints[k] + 4 * axis;
        const value = m[at] * source[from] + m[at + 1] * source[from + 1] + m[at + 2] * source[from + 2] + m[at + 3];
        result[copy * length + from + axis] += shares[k] * value;
      }
    }
  }
  return result;
}

function normalized(vectors) {
  for (let at = 0; at < vectors.length; at += 3) {
    const length = Math.sqrt(vectors[at] ** 2 + vectors[at + 1] ** 2 + vectors[at + 2] ** 2) || 1;
    for (let k = at; k < at + 3; k++) vectors[k] /= length;
  }
  return vectors;
}

/** A property that is worked out when it is read. It is held weakly, as a clip has too many poses to keep them all. */
function fleeting(work) {
  let held;
  return {
    get() {
      const value = held?.deref() ?? work();
      held = new WeakRef(value);
      return value;
    },
  };
}

/** A mesh like any other, from the fields of a pose. */
export function posedMesh(pose) {
  const [{ positions, normals }, { matrices }] = [pose.deformer, pose];
  return Object.defineProperties(
    { ...pose.rest, rest: pose.rest, box: pose.box },
    {
      positions: fleeting(() => moved(pose, positions, matrices)),
      normals: normals ? fleeting(() => normalized(moved(pose, normals, normalMatrices(matrices)))) : {},
    },
  );
}
