// The numbers of the uniforms in blocks.glsl and light.glsl, worked out in doubles.

import { clamp, cross, dot, minus, placed, plus, remembered, rowsOf, shiftOf, times } from "./vectors.js";

export const BLOCK_BYTES = { View: 16 * (11 + 4 * 20), Maps: 16 * 6 * 120 };
const LARGEST = 1e30;
const ONE = [0, 0, 0, 1];
const NOWHERE = [0, 0, 0];

const floats = (numbers) => new Float32Array(numbers.map((each) => clamp(each, -4 * LARGEST, 4 * LARGEST)));

/** [a, b] such that (a + b * distance) / w falls from 1 at `near` to 0 at `far`. */
function depth({ perspective, near, far }) {
  const end = Math.min(far, LARGEST);
  const slope = (perspective ? Math.max(near, 1 / LARGEST) : 1) / (end - near);
  return [slope * end, -slope];
}

/** By columns, from the rows for x, y and distance. With `signed`, clip space has z from -w to w. */
function toClip(x, y, distance, reach, signed) {
  const [a, b] = depth(reach);
  const w = reach.perspective ? distance : ONE;
  // SwiftShader multiplies the w of three corners, which overflows in a vast scene. A power of two rounds nothing.
  const scale = reach.perspective ? 2 ** -Math.round(Math.log2(clamp(1, reach.near, reach.far))) : 1;
  return ONE.flatMap((one, k) => {
    const z = a * one + b * distance[k];
    return [x[k], y[k], signed ? 2 * z - w[k] : z, w[k]].map((each) => each * scale);
  });
}

/** `view.first` is the camera that its billboards face, if that is another. */
export function viewBlock({ camera, rect, setting, lights, first = camera }, signed) {
  const [right, up, forward] = camera.axes;
  const x = [...times(right, rect[3] / rect[2] / camera.half), 0];
  const y = [...times(up, -1 / camera.half), 0];
  const reach = { ...camera, perspective: !camera.ortho };
  const { fog, ambient } = setting;
  const numbers = [...toClip(x, y, [...forward, 0], reach, signed), ...forward, lights.length];
  numbers.push(...ambient, Number(camera.ortho));
  numbers.push(...(fog ? [...fog.color, 0, fog.start, 1 / (fog.end - fog.start), 0, 0] : new Array(8).fill(0)));
  for (const k of [0, 1, 2]) {
    numbers.push(...camera.axes.reduce((sum, axis, n) => plus(sum, axis, first.axes[n][k]), NOWHERE), 0);
  }
  let maps = 0;
  for (const light of lights) {
    numbers.push(...light.color, Number(light.lamp), ...light.direction, light.cosine);
    numbers.push(...minus(light.position, camera.eye), 0, maps, maps + light.maps.length, 0, 0);
    maps += light.maps.length;
  }
  return floats(numbers);
}

function fromEye({ matrix }, eye) {
  const shift = placed(matrix, eye);
  return rowsOf(matrix).map((row, k) => [...row, shift[k]]);
}

/** The start of a `View`, for drawing a shadow map. */
export function casterBlock(map, eye, signed) {
  const rows = fromEye(map, eye);
  const w = map.perspective ? rows[2] : ONE;
  const [x, y] = map.size.map((side, n) => rows[n].map((each, k) => (2 * each) / side - w[k]));
  return floats(toClip(x, y, rows[2], map, signed));
}

export function mapsBlock(maps, windows, eye) {
  return floats(
    maps.flatMap((map, k) => [
      ...fromEye(map, eye).flat(),
      ...windows[k],
      ...[map.near, map.texel, Number(map.perspective), 0],
      ...depth(map),
      ...map.fade,
    ]),
  );
}

/** What does not depend on the camera. */
const prepared = remembered(({ place, instances, tint, look }) => {
  const rows = rowsOf(place);
  const scale = 1 / (Math.max(...rows.flat().map(Math.abs)) || 1);
  const [x, y, z] = rows.map((row) => times(row, scale));
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const numbers = new Float32Array(40);
  numbers.set(floats([...place, ...cofactors.flatMap((row) => [...row, 0]), ...(tint ?? ONE), ...look.terms]));
  const shift = instances ? placed(place, instances.origin) : shiftOf(place);
  return { numbers, shift, cofactors, determinant: dot(x, cofactors[0]), scale };
});

/** The uniform `draw`, and whether faces end up mirrored. `mirroring` is about the instances alone. */
export function drawBlock(batch, mirroring, eye, into) {
  const { numbers, shift, cofactors, determinant, scale } = prepared(batch);
  const mirrored = mirroring !== determinant < 0;
  let offset = minus(shift, eye);
  into.set(numbers);
  for (let k = 12; k < 24 && mirrored; k++) into[k] = -into[k];
  if (batch.instances?.rest && determinant) {
    // The eye in the space of the instances, as two floats that add up to it.
    const origin = cofactors.reduce((sum, row, k) => plus(sum, row, (-offset[k] * scale) / determinant), NOWHERE);
    into.set(origin, 32);
    into.set(minus(origin, origin.map(Math.fround)), 36);
    offset = minus(placed(batch.place, origin), eye);
  }
  [into[3], into[7], into[11]] = offset;
  return mirrored;
}
