// Near and far planes for a camera that names none, as the core's clip_planes.py fits them.

import { dot, minus, norm } from "../vectors.js";
import { boxOf } from "./boxes.js";

// Where the eye is inside a box, the near plane is this share of the box's size away, and at most this share of the way
// to the target.
const [OF_BOX, OF_TARGET] = [2e-6, 1e-3];
const [LEAST, MOST] = [2 ** -60, 2 ** 60];

/** The camera, with the planes that it `fits` moved to where they cut off none of the batches. */
export function withClipPlanes(camera, aspect, batches) {
  const { eye, axes, distance, ortho, fits } = camera;
  // What is in view is at least this share of its distance ahead.
  const cosine = 1 / Math.hypot(1, camera.half * Math.hypot(1, aspect));
  let [nearest, farthest] = [distance, distance];
  for (const batch of batches) {
    const box = boxOf(batch);
    // A billboard turns, so it may reach out of its box on any side.
    const half = batch.material.billboard ? box.half.map((each) => each + norm(box.half)) : box.half;
    const centre = minus(box.centre, eye);
    const [depth, reach] = [dot(centre, axes[2]), dot(half, axes[2].map(Math.abs))];
    const gap = Math.max(...centre.map((each, k) => Math.abs(each) - half[k])) * cosine;
    const start = Math.max(depth - reach, gap, Math.min(OF_BOX * Math.max(...half), OF_TARGET * distance));
    if (start < nearest && depth + reach > 0) nearest = start;
    if (Math.abs(depth) + reach > farthest) farthest = Math.abs(depth) + reach;
  }
  const far = fits.far ? 2 * Math.min(farthest, MOST) : camera.far;
  // With no perspective, the eye's place means nothing to the user, so what turns behind it stays in sight.
  if (ortho) return { ...camera, near: -far, far };
  const near = fits.near ? Math.max(Math.min(nearest, far), LEAST) / 2 : camera.near;
  return { ...camera, near, far: Math.max(far, 2 * near) };
}
