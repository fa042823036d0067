// A stored frame at the page's size, and through cameras that the user has moved.

import { carried } from "../vectors.js";
import { withClipPlanes } from "./clip_planes.js";
import { fitterOf } from "./shadow_fitting.js";

// For the views that are shown now. A clip's other frames would hold far more than the clip itself.
let prepared = new Map();

/** What the program chose for its own camera is chosen again: what is in sight, and its shadows. */
function prepare(view) {
  const edges = view.solids.map(({ batch, outline, tint }) => ({ ...batch, outline, tint }));
  const marks = view.batches.batches.filter((batch) => batch.marks);
  if (edges.length) return { list: { batches: [...edges, ...marks] }, sorted: true, lights: () => view.lights };
  // A translucent batch is listed once for each run of its faces.
  const listed = [view.batches, view.culled].flatMap(({ batches, counts }) => {
    const ordered = new Set(batches.filter((_, k) => counts?.[k]));
    return [...batches.filter((_, k) => !counts?.[k]), ...ordered];
  });
  const having = (blend) => listed.filter(({ material }) => material.blend === blend);
  const list = { batches: ["opaque", "cutout", "blend", "add"].flatMap(having) };
  // Translucent marks that needed no order need none from any side.
  const sorted = view.sorted && having("blend").every((batch) => marks.includes(batch));
  return { list, sorted, lights: fitterOf(view.lights, view.environment.kind === "unlit" ? [] : listed) };
}

/** The default sun turns along with the camera, so that no side of a model is left in the dark. */
function lightsOf(view, fitted, camera) {
  if (!view.defaultLight) return fitted;
  return fitted.map((sun) => ({ ...sun, direction: carried(sun.direction, view.camera.axes, camera.axes) }));
}

/**
 * `orbitOf(k)` is the orbit of view k. With `fills`, the one view takes all of `room`; otherwise the frame keeps its
 * shape, which its HUD and its split were laid out for.
 */
export function reframed(frame, room, orbitOf, fills) {
  const scale = Math.min(room[0] / frame.size[0], room[1] / frame.size[1]);
  const fitted = frame.size.map((side) => Math.max(Math.round(side * scale), 1));
  const size = fills ? room : fitted;
  const placed = ([x, y, width, height]) => {
    const [left, top, right, bottom] = [x, y, x + width, y + height].map((edge, k) =>
      Math.round((edge * size[k % 2]) / frame.size[k % 2]),
    );
    return [left, top, right - left, bottom - top];
  };
  const before = prepared;
  prepared = new Map();
  const views = frame.views.map((view, k) => {
    const scaled = { ...view, rect: placed(view.rect), hudScale: scale, pixelScale: view.pixelScale * scale };
    if (!orbitOf(k).moved && size.join() === fitted.join()) return scaled;
    const parts = before.get(view) ?? prepare(view);
    prepared.set(view, parts);
    const turned = orbitOf(k).camera(view.camera);
    // In a narrow window, all that the program's camera saw stays in sight.
    const widening = size[1] / fitted[1];
    const aspect = scaled.rect[2] / (scaled.rect[3] || 1);
    const camera = withClipPlanes({ ...turned, half: turned.half * widening }, aspect, parts.list.batches);
    const radius = camera.half * (camera.ortho ? 1 : camera.distance) * Math.hypot(1, aspect);
    const lights = lightsOf(view, parts.lights(camera.target, radius), camera);
    return { ...scaled, camera, widening, first: view.camera, batches: parts.list, sorted: parts.sorted, lights };
  });
  return { size, gaps: frame.gaps.map(placed), views };
}
