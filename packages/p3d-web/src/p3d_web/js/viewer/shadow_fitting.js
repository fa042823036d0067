// Fits shadow maps as the user moves the camera. A sun's cascades surround the target, so turning changes none.

import { cross, dot, minus, norm, placed, plus, remembered, rowsOf, shiftOf, times, triple, unit } from "../vectors.js";

const [SUN_SIDE, MOST_CASCADES, LEAST_RATIO] = [1536, 4, 3];
const [BEAM_SIDE, CUBE_SIDE, FEW_LAMPS, WIDEST_BEAM] = [1024, 512, 4, (50 * Math.PI) / 180];
const NARROWEST_BEAM = Math.PI / 180;
// In texels. Filtering needs it.
const MARGIN = 6;
const ENDLESS = [1e30, 2e30];
const WAYS = [0, 1, 2].flatMap((k) => [1, -1].map((sign) => [0, 1, 2].map((n) => sign * (n === k))));

/** `boxAt` gives `count` boxes, each a centre and a half size. */
function around(count, boxAt) {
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

const moved = ({ centre, half }, rows, shift) => ({
  centre: plus(
    rows.map((row) => dot(row, centre)),
    shift,
  ),
  half: rows.map((row) => dot(row.map(Math.abs), half)),
});

const meshBox = remembered(({ positions, faces }) =>
  around(faces.length, (k) => ({ centre: triple(positions, faces[k]), half: [0, 0, 0] })),
);

const boxOf = remembered(({ mesh, instances, place }) => {
  const [own, rows] = [meshBox(mesh), instances?.rows];
  if (!instances) return moved(own, rowsOf(place), shiftOf(place));
  const all = around(rows.length / 12, (k) => moved(own, rowsOf(rows, 12 * k), shiftOf(rows, 12 * k)));
  return moved(all, rowsOf(place), placed(place, instances.origin));
});

/** Right, down and forward. */
function axesAlong(forward) {
  const right = unit(cross(forward, Math.abs(forward[1]) < 0.99 ? [0, 1, 0] : [0, 0, -1]));
  return [right, cross(forward, right), forward];
}

/** From the finest, which covers what is seen at the target, to one that covers all casters. */
function sunMaps(light, box, target, radius, side) {
  const axes = axesAlong(times(light.direction, -1));
  const { centre, half } = moved(box, axes, [0, 0, 0]);
  const middle = axes.map((axis) => dot(axis, target));
  const widest = Math.max(...[0, 1].map((k) => Math.abs(centre[k] - middle[k]) + half[k]));
  const ratio = Math.max((widest / radius) ** (1 / (MOST_CASCADES - 1)), LEAST_RATIO);
  const maps = [];
  for (let k = 0; k < MOST_CASCADES && (!k || radius * ratio ** (k - 1) < widest); k++) {
    const reach = radius * ratio ** k;
    const texel = (2 * reach) / side;
    const first = [0, 1].map((n) => Math.floor(Math.max(middle[n] - reach, centre[n] - half[n]) / texel) - MARGIN);
    const last = [0, 1].map((n) => Math.ceil(Math.min(middle[n] + reach, centre[n] + half[n]) / texel) + MARGIN);
    const size = [last[0] - first[0], last[1] - first[1]];
    const matrix = [0, 1].flatMap((n) => [...times(axes[n], 1 / texel), -first[n]]);
    matrix.push(...axes[2], texel + half[2] - centre[2]);
    if (Math.min(...size) >= 8) maps.push({ size, matrix, texel, near: 0, far: 2 * (half[2] + texel) });
  }
  return maps.map((map) => ({ ...map, perspective: false }));
}

/** One along a narrow beam, or else one for each side of a cube. */
function lampMaps({ position, direction, cosine }, box, detail) {
  const [away, radius] = [minus(box.centre, position), norm(box.half)];
  const toCasters = [unit(away), norm(away) > radius ? Math.asin(radius / norm(away)) : Math.PI];
  const spot = [direction, Math.max(Math.acos(Math.max(cosine, -1)), NARROWEST_BEAM)];
  const [forward, spread] = spot[1] < toCasters[1] ? spot : toCasters;
  const narrow = spread <= WIDEST_BEAM;
  const side = (narrow ? BEAM_SIDE : CUBE_SIDE) * detail;
  const [texel, middle, far] = [(2 * (narrow ? Math.tan(spread) : 1)) / side, side / 2 + MARGIN, norm(away) + radius];
  return (narrow ? [forward] : WAYS).map(axesAlong).map(([right, down, ahead]) => {
    const rows = [...[right, down].map((axis) => plus(times(ahead, middle), axis, 1 / texel)), ahead];
    const matrix = rows.flatMap((row) => [...row, -dot(row, position)]);
    const near = Math.max(norm(away) - radius, far * 2e-4) / 2;
    return { size: [2 * middle, 2 * middle], matrix, texel, near, far: 1.01 * far, perspective: true };
  });
}

function casts({ material, tint }) {
  return !material.glows && material.blend !== "add" && (material.blend !== "blend" || tint[3] >= 0.5);
}

/** A function that gives the lights their maps, for what is seen within `radius` of a target. */
export function fitterOf(lights, batches) {
  const shining = lights.filter((light) => light.shadows);
  const solid = shining.length ? batches.filter((batch) => casts(batch) && norm(boxOf(batch).half) < 1e15) : [];
  const ground = solid.reduce((low, each) => Math.min(low, boxOf(each).centre[1] - boxOf(each).half[1]), Infinity);
  const lamps = shining.filter((light) => light.lamp).length;
  const fitters = lights.map((light) => {
    // A flat floor under everything has nothing to cast a shadow on, if the light is above it.
    const above = light.lamp ? light.position[1] > ground : light.direction[1] > 0;
    const chosen = solid.filter((batch) => !above || boxOf(batch).centre[1] + boxOf(batch).half[1] > ground);
    if (!light.shadows || !chosen.length) return () => light;
    const box = around(chosen.length, (k) => boxOf(chosen[k]));
    const shared = { fade: ENDLESS, casters: { batches: chosen } };
    const lit = (maps) => ({ ...light, maps: maps.map((map) => ({ ...map, ...shared })) });
    if (light.lamp) {
      const fixed = lit(lampMaps(light, box, lamps > FEW_LAMPS ? 1 / 2 : 1));
      return () => fixed;
    }
    return (target, radius) =>
      lit(sunMaps(light, box, target, radius, SUN_SIDE / (shining.length - lamps > 1 ? 2 : 1)));
  });
  let last = {};
  return (target, exact) => {
    // In steps, so that zooming seldom changes the maps.
    const radius = 2 ** (Math.ceil(2 * Math.log2(exact)) / 2);
    const key = [...target, radius].join();
    if (key !== last.key) last = { key, lights: fitters.map((fit) => fit(target, radius)) };
    return last.lights;
  };
}
