// Fits shadow maps as the user moves the camera. A sun's cascades surround the target, so turning changes none.

import { cross, dot, minus, norm, plus, times, unit } from "../vectors.js";
import { around, boxesOf, boxOf, moved } from "./boxes.js";

const [RATIO, MOST_CASCADES, FINE_CASCADES] = [3, 6, 3];
// The later cascades have half the side, so that all fit into a texture of 4096 texels a side.
const [SUN_SIDE, FULL_CASCADES, MOST_SHADOWED_LAMPS] = [1536, 2, 16];
const [BEAM_SIDE, CUBE_SIDE, FEW_LAMPS, WIDEST_BEAM] = [1024, 512, 4, (50 * Math.PI) / 180];
const NARROWEST_BEAM = Math.PI / 180;
// In texels. Filtering needs it.
const MARGIN = 6;
const ENDLESS = [1e30, 2e30];
const WAYS = [0, 1, 2].flatMap((k) => [1, -1].map((sign) => [0, 1, 2].map((n) => sign * (n === k))));

/** Right, down and forward. */
function axesAlong(forward) {
  const right = unit(cross(forward, Math.abs(forward[1]) < 0.99 ? [0, 1, 0] : [0, 0, -1]));
  return [right, cross(forward, right), forward];
}

/** How far each cascade reaches from the target. The first few are fine, however wide the scene is. */
function cascadeReaches(radius, widest) {
  const coarse = (widest / radius / RATIO ** (FINE_CASCADES - 1)) ** (1 / (MOST_CASCADES - FINE_CASCADES));
  const reaches = [radius];
  while (reaches.length < MOST_CASCADES && reaches.at(-1) < widest) {
    reaches.push(reaches.at(-1) * (reaches.length < FINE_CASCADES ? RATIO : Math.max(coarse, RATIO)));
  }
  return reaches;
}

/** From the finest, which covers what is seen at the target, to one that covers all casters. */
function sunMaps(light, casters, target, radius, side) {
  const axes = axesAlong(times(light.direction, -1));
  const middle = axes.map((axis) => dot(axis, target));
  const seen = casters.flatMap((batch) => boxesOf(batch).map((box) => ({ batch, ...moved(box, axes, [0, 0, 0]) })));
  const reachOf = ({ centre, half }, sign) =>
    Math.max(...[0, 1].map((k) => Math.abs(centre[k] - middle[k]) + sign * half[k]));
  const widest = seen.reduce((most, box) => Math.max(most, reachOf(box, 1)), 0);
  return cascadeReaches(radius, widest).flatMap((reach, k) => {
    const texel = (2 * reach) / (k < FULL_CASCADES ? side : side / 2);
    // A far caster would only spread the map's depths thin.
    const chosen = seen.filter((box) => reachOf(box, -1) <= reach + (MARGIN + 1) * texel);
    if (!chosen.length) return [];
    const { centre, half } = around(chosen.length, (n) => chosen[n]);
    const first = [0, 1].map((n) => Math.floor(Math.max(middle[n] - reach, centre[n] - half[n]) / texel) - MARGIN);
    const last = [0, 1].map((n) => Math.ceil(Math.min(middle[n] + reach, centre[n] + half[n]) / texel) + MARGIN);
    const size = [last[0] - first[0], last[1] - first[1]];
    const matrix = [0, 1].flatMap((n) => [...times(axes[n], 1 / texel), -first[n]]);
    matrix.push(...axes[2], texel + half[2] - centre[2]);
    const map = { size, matrix, texel, near: 0, far: 2 * (half[2] + texel), perspective: false };
    return Math.min(...size) < 8
      ? []
      : [{ ...map, casters: { batches: [...new Set(chosen.map(({ batch }) => batch))] } }];
  });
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

/** A function that gives the lights their maps, for what is seen within `radius` of a target. */
export function fitterOf(lights, batches) {
  const shining = lights.filter((light) => light.shadows);
  const solid = shining.length ? batches.filter((batch) => batch.casts && norm(boxOf(batch).half) < 1e15) : [];
  const ground = solid.reduce((low, each) => Math.min(low, boxOf(each).centre[1] - boxOf(each).half[1]), Infinity);
  const lamps = shining.filter((light) => light.lamp);
  const fitters = lights.map((light) => {
    // A flat floor under everything has nothing to cast a shadow on, if the light is above it.
    const above = light.lamp ? light.position[1] > ground : light.direction[1] > 0;
    const chosen = solid.filter((batch) => !above || boxOf(batch).centre[1] + boxOf(batch).half[1] > ground);
    if (!light.shadows || !chosen.length || lamps.indexOf(light) >= MOST_SHADOWED_LAMPS) return () => light;
    const box = around(chosen.length, (k) => boxOf(chosen[k]));
    const shared = { fade: ENDLESS, casters: { batches: chosen } };
    const lit = (maps) => ({ ...light, maps: maps.map((map) => ({ ...shared, ...map })) });
    if (light.lamp) {
      const fixed = lit(lampMaps(light, box, lamps.length > FEW_LAMPS ? 1 / 2 : 1));
      return () => fixed;
    }
    return (target, radius) =>
      lit(sunMaps(light, chosen, target, radius, SUN_SIDE / (shining.length - lamps.length > 1 ? 2 : 1)));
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
