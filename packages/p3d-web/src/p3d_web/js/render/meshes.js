// Meshes, instances and the order of faces, as buffers.

import { dot, plus, times, triple } from "../vectors.js";
import { LOCATION } from "./programs.js";

function buffer(gl, array, target = gl.ARRAY_BUFFER) {
  const made = gl.createBuffer();
  gl.bindBuffer(target, made);
  gl.bufferData(target, array, gl.STATIC_DRAW);
  return made;
}

function typeOf(gl, array) {
  const types = { Float32Array: gl.FLOAT, Int16Array: gl.SHORT, Uint16Array: gl.UNSIGNED_SHORT };
  return types[array.constructor.name] ?? gl.UNSIGNED_INT;
}

/** The vertex of each corner in turn. */
function byCorner(array, size, faces) {
  const result = new array.constructor(faces.length * size);
  for (let corner = 0; corner < faces.length; corner++) {
    for (let k = 0; k < size; k++) result[corner * size + k] = array[faces[corner] * size + k];
  }
  return result;
}

/** The same values at the three corners of each face. */
function byFace(faces, size, valuesOf) {
  const result = new Float32Array(faces.length * size);
  for (let first = 0; first < faces.length; first += 3) {
    const values = valuesOf(faces[first], faces[first + 1], faces[first + 2]);
    for (let k = 0; k < 3 * size; k++) result[first * size + k] = values[k % size];
  }
  return result;
}

/** A pose needs them in every frame, so this makes no small arrays. */
function faceNormals({ positions: p, faces }) {
  const [result, normal] = [new Float32Array(3 * faces.length), [0, 0, 0]];
  for (let first = 0; first < faces.length; first += 3) {
    const a = 3 * faces[first];
    const b = 3 * faces[first + 1];
    const c = 3 * faces[first + 2];
    for (let k = 0; k < 3; k++) {
      const u = (k + 1) % 3;
      const v = (k + 2) % 3;
      normal[k] = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
    }
    const length = Math.sqrt(dot(normal, normal)) || 1;
    for (let k = 0; k < 9; k++) result[3 * first + k] = normal[k % 3] / length;
  }
  return result;
}

/** Just inside, so that a coordinate on the border of a cell counts for the triangle's side of it. */
function uvRanges({ uvs, faces }) {
  const range = new Array(4);
  return byFace(faces, 4, (a, b, c) => {
    for (const k of [0, 1]) {
      const low = Math.min(uvs[2 * a + k], uvs[2 * b + k], uvs[2 * c + k]);
      const high = Math.max(uvs[2 * a + k], uvs[2 * b + k], uvs[2 * c + k]);
      const margin = Math.min((Math.abs(high) + 1) * 4e-6, (high - low) / 2);
      range[k] = low + margin;
      range[k + 2] = high - margin;
    }
    return range;
  });
}

/** The centre of the billboard that a vertex belongs to. */
function pivotOf({ positions }, vertex) {
  const first = vertex - (vertex % 4);
  return times(
    [0, 1, 2, 3].map((k) => triple(positions, first + k)).reduce((a, b) => plus(a, b)),
    1 / 4,
  );
}

function uploadAttribute(gl, array) {
  const made = buffer(gl, array);
  return { buffer: made, type: typeOf(gl, array), release: () => gl.deleteBuffer(made) };
}

/**
 * Where faces need values of their own, they are `loose`: they share no vertices, and have no indices. A pose has only
 * positions and normals of its own. `shared(name, make)` holds the other buffers, with its mesh at rest.
 */
export function uploadMesh(gl, mesh, { flat, atlas, billboard }, shared) {
  const loose = flat || atlas || billboard;
  const inputs = {};
  for (const [name, size] of Object.entries(GPU.meshAttributes)) {
    if (flat && name === "normals") inputs[name] = [() => faceNormals(mesh), size];
    else if (mesh[name]) inputs[name] = [() => (loose ? byCorner(mesh[name], size, mesh.faces) : mesh[name]), size];
  }
  if (atlas) inputs.uv_range = [() => uvRanges(mesh), 4];
  if (billboard) inputs.pivot = [() => byFace(mesh.faces, 3, (vertex) => pivotOf(mesh, vertex)), 3];
  const [vertexArray, own] = [gl.createVertexArray(), []];
  const upload = (name, make) => {
    if (mesh.rest && name !== "positions" && name !== "normals") return shared(name, make);
    own.push(make());
    return own.at(-1);
  };
  gl.bindVertexArray(vertexArray);
  for (const [name, [values, size]] of Object.entries(inputs)) {
    if (!(name in LOCATION)) continue;
    const attribute = upload(name, () => uploadAttribute(gl, values()));
    gl.bindBuffer(gl.ARRAY_BUFFER, attribute.buffer);
    gl.enableVertexAttribArray(LOCATION[name]);
    gl.vertexAttribPointer(LOCATION[name], size, attribute.type, true, 0, 0);
  }
  const indices = loose ? null : upload("faces", () => uploadIndices(gl, mesh.faces));
  const release = () => {
    gl.deleteVertexArray(vertexArray);
    for (const each of own) each.release();
  };
  return { vertexArray, loose, indices, release };
}

export function uploadIndices(gl, array) {
  const made = buffer(gl, array, gl.ELEMENT_ARRAY_BUFFER);
  return { buffer: made, type: typeOf(gl, array), length: array.length, release: () => gl.deleteBuffer(made) };
}

/** The corners of the faces in a list's `order`. `isLoose` tells how a batch's mesh was uploaded. */
export function orderedCorners({ batches, counts, order }, isLoose) {
  const corners = new Uint32Array(3 * order.length);
  let next = 0;
  batches.forEach((batch, k) => {
    const faces = isLoose(batch) ? null : batch.mesh.faces;
    for (const end = next + 3 * counts[k]; next < end; next++) {
      const corner = 3 * order[Math.floor(next / 3)] + (next % 3);
      corners[next] = faces ? faces[corner] : corner;
    }
  });
  return corners;
}

/** The two ends of each edge that is a polygon's own, as corners of a loose mesh. */
export function edgeCorners(outline) {
  const corners = [];
  outline.forEach((own, corner) => {
    if (own) corners.push(corner, corner % 3 === 2 ? corner - 2 : corner + 1);
  });
  return new Uint32Array(corners);
}

export function uploadInstances(gl, { rows, tints, rest }) {
  const [places, colors, rests] = [rows, tints, rest].map((array) => array && buffer(gl, array));
  const inputs = [
    ...GPU.matrixAttributes.map((name, k) => [name, places, 4, gl.FLOAT, 48, 16 * k]),
    ["tint", colors, 4, gl.UNSIGNED_SHORT, 8, 0],
    ...(rests ? [["rest", rests, 3, gl.FLOAT, 12, 0]] : []),
  ];
  return {
    /** Feed the bound vertex array with the copies from `first` on, for the length of `draw`. */
    during(first, draw) {
      for (const [name, source, size, type, stride, offset] of inputs) {
        gl.bindBuffer(gl.ARRAY_BUFFER, source);
        gl.enableVertexAttribArray(LOCATION[name]);
        gl.vertexAttribPointer(LOCATION[name], size, type, true, stride, offset + first * stride);
        gl.vertexAttribDivisor(LOCATION[name], 1);
      }
      draw();
      gl.bindBuffer(gl.ARRAY_BUFFER, null);
      for (const [name, , size, type] of inputs) {
        gl.disableVertexAttribArray(LOCATION[name]);
        // Or the mesh would keep these buffers from being freed.
        gl.vertexAttribPointer(LOCATION[name], size, type, true, 0, 0);
      }
    },
    release() {
      for (const each of [places, colors, rests]) gl.deleteBuffer(each);
    },
  };
}
