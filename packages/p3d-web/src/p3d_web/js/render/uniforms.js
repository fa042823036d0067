// The values of the uniforms in uniforms.glsl, worked out in doubles.

import { carried, clamp, cross, dot, minus, placed, plus, remembered, rowsOf, shiftOf, times } from "../vectors.js";

const { View, Light, Lamp, Lamps, LinearLamps, ShadowMap, Draw, PbrMaterial, Map: MapLayout } = GPU.layouts;
const LARGEST = 1e30;
const ONE = [0, 0, 0, 1];
const NOWHERE = [0, 0, 0];
const AXES = [0, 1, 2].map((k) => NOWHERE.map((_, n) => Number(n === k)));

/** The floats of a struct or block. A field that is left out is zero. */
function pack({ offsets, size }, fields) {
  const numbers = new Float32Array(size);
  for (const name in fields) {
    const values = fields[name].length === undefined ? [fields[name]] : fields[name];
    for (let k = 0; k < values.length; k++) numbers[offsets[name] + k] = clamp(values[k], -4 * LARGEST, 4 * LARGEST);
  }
  return numbers;
}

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
export function viewBlock({ camera, rect, environment, lights, pixelScale, first = camera }, signed, layerSlope) {
  const [right, up, forward] = camera.axes;
  const x = [...times(right, rect[3] / rect[2] / camera.half), 0];
  const y = [...times(up, -1 / camera.half), 0];
  const reach = { ...camera, perspective: !camera.ortho };
  const { fog, ambient, linear } = environment;
  const block = pack(View, {
    to_clip: toClip(x, y, [...forward, 0], reach, signed),
    ortho: camera.ortho,
    forward,
    light_count: lights.length,
    ambient,
    ...linear,
    ...(fog && { fog_color: fog.color, fog_start: fog.start, fog_slope: 1 / (fog.end - fog.start) }),
    swivel: AXES.flatMap((axis) => [...carried(axis, first.axes, camera.axes), 0]),
    layer_step: GPU.depth.layerSteps[(signed ? "signed " : "") + (camera.ortho ? "ortho" : "perspective")],
    layer_slope: layerSlope,
    size: rect.slice(2),
    pixel_scale: pixelScale,
    half_height: camera.half,
    depth_shift: depth(reach)[1],
  });
  let start = 0;
  lights.forEach(({ color, linear: linear_color, lamp, direction, cosine, fading, position, maps }, k) => {
    const beam = { direction, least_cosine: cosine, fading, position: minus(position, camera.eye) };
    const shadows = { shadow_start: start, shadow_end: start + maps.length };
    const light = pack(Light, { color, linear_color, is_lamp: lamp, ...beam, ...shadows });
    block.set(light, View.offsets.lights + k * Light.size);
    start += maps.length;
  });
  return block;
}

/** The uniforms of sky.frag. */
export function skyUniforms({ camera, rect, environment }) {
  const { turn, strength, exposure, tone_map } = environment.linear;
  const [right, up, forward] = camera.axes;
  const high = camera.ortho ? GPU.orthoSkyHalf : camera.half;
  const wide = (high * rect[2]) / rect[3];
  const columns = [times(right, 2 * wide), times(up, -2 * high), plus(plus(forward, right, -wide), up, high)];
  const rays = columns.flatMap(([x, y, z]) => [turn[0] * x - turn[1] * z, y, turn[1] * x + turn[0] * z]);
  return { rays, gain: Math.min(strength * exposure, LARGEST), toneMap: tone_map };
}

export const linearLampsBlock = remembered(({ linear }) => pack(LinearLamps, { linear_lamps: linear }));

/** `records` are those of lamp_clusters.py, in the world. */
export function lampsBlock({ records }, eye) {
  const lamps = [...records];
  for (let at = Lamp.offsets.position; at < lamps.length; at += Lamp.size) {
    for (let k = 0; k < 3; k++) lamps[at + k] -= eye[k];
  }
  return pack(Lamps, { lamp_count: lamps.length / Lamp.size, lamps });
}

function fromEye({ matrix }, eye) {
  const shift = placed(matrix, eye);
  return rowsOf(matrix).map((row, k) => [...row, shift[k]]);
}

/** The `p3d_View` for drawing a shadow map. */
export function casterBlock(map, eye, signed) {
  const rows = fromEye(map, eye);
  const w = map.perspective ? rows[2] : ONE;
  const [x, y] = map.size.map((side, n) => rows[n].map((each, k) => (2 * each) / side - w[k]));
  return pack(View, { to_clip: toClip(x, y, rows[2], map, signed) });
}

export function shadowsBlock(maps, windows, eye) {
  const block = new Float32Array(maps.length * ShadowMap.size);
  maps.forEach((map, k) => {
    const { size, near, texel, perspective, fade } = map;
    const window = { matrix: fromEye(map, eye).flat(), corner: windows[k].slice(0, 2), size, texel_width: texel };
    const range = { near, perspective, depth: depth(map), fade_start: fade[0], fade_end: fade[1] };
    block.set(pack(ShadowMap, { ...window, ...range }), k * ShadowMap.size);
  });
  return block;
}

const mapNumbers = remembered((map) => pack(MapLayout, map));

const pbrNumbers = remembered((fields) => pack(PbrMaterial, fields));

/** Puts a `p3d_PbrMaterial` after the `p3d_Draw` in `into`. Its maps are set afterwards. */
export function setPbrMaterial(fields, into) {
  into.set(pbrNumbers(fields), Draw.size);
}

/** Describes the texture in a slot to the `p3d_Draw` and `p3d_PbrMaterial` in `into`. */
export function setMap(unit, map, repeat, into) {
  into.set(mapNumbers(map), GPU.mapOffsets[unit]);
  into[GPU.mapOffsets[unit] + MapLayout.offsets.repeats] = repeat;
}

/** What does not depend on the camera. */
const prepared = remembered(({ place, orientation = place, instances, tint, material, markSize = 0 }) => {
  const rows = rowsOf(orientation);
  const scale = 1 / (Math.max(...rows.flat().map(Math.abs)) || 1);
  const [x, y, z] = rows.map((row) => times(row, scale));
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)];
  const normals = cofactors.flatMap((row) => [...row, 0]);
  const fields = { model_matrix: place, normal_matrix: normals, tint: tint ?? ONE, material: material.uniforms };
  const block = pack(Draw, { ...fields, depth_layer: material.layer, mark_size: markSize });
  const numbers = block.subarray(0, GPU.mapOffsets[0]);
  const shift = instances ? placed(place, instances.origin) : shiftOf(place);
  return { numbers, shift, cofactors, determinant: dot(x, cofactors[0]), scale };
});

/** Fills `into` with a `p3d_Draw` up to its maps, and returns whether faces end up mirrored. */
export function drawBlock(batch, instancesMirror, eye, into) {
  const { numbers, shift, cofactors, determinant, scale } = prepared(batch);
  const { model_matrix: model, normal_matrix: normals } = Draw.offsets;
  const mirrored = instancesMirror !== determinant < 0;
  let offset = minus(shift, eye);
  into.set(numbers);
  for (let k = normals; k < normals + 12 && mirrored; k++) into[k] = -into[k];
  if (batch.instances?.rest && determinant) {
    // The eye in the space of the instances, as two floats that add up to it.
    const origin = cofactors.reduce((sum, row, k) => plus(sum, row, (-offset[k] * scale) / determinant), NOWHERE);
    into.set(origin, Draw.offsets.origin);
    into.set(minus(origin, origin.map(Math.fround)), Draw.offsets.origin_rest);
    offset = minus(placed(batch.place, origin), eye);
  }
  [into[model + 3], into[model + 7], into[model + 11]] = offset;
  return mirrored;
}
