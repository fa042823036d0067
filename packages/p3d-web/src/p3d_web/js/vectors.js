// Vectors are arrays of three numbers. A place is the twelve numbers of a 3x4 matrix, by rows.

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const times = (a, s) => [a[0] * s, a[1] * s, a[2] * s];
export const plus = (a, b, s = 1) => [a[0] + b[0] * s, a[1] + b[1] * s, a[2] + b[2] * s];
export const minus = (a, b) => plus(a, b, -1);
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const norm = (a) => Math.hypot(a[0], a[1], a[2]);
export const unit = (a) => times(a, 1 / (norm(a) || 1));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const triple = (array, k) => [array[3 * k], array[3 * k + 1], array[3 * k + 2]];
export const rowsOf = (place, at = 0) => [0, 4, 8].map((k) => [place[at + k], place[at + k + 1], place[at + k + 2]]);
export const shiftOf = (place, at = 0) => [place[at + 3], place[at + 7], place[at + 11]];

export function placed(m, [x, y, z]) {
  return [
    m[0] * x + m[1] * y + m[2] * z + m[3],
    m[4] * x + m[5] * y + m[6] * z + m[7],
    m[8] * x + m[9] * y + m[10] * z + m[11],
  ];
}

/** By the right-hand rule, about an axis that is one long. */
export function rotated(a, axis, radians) {
  const along = times(axis, dot(a, axis));
  return plus(plus(along, minus(a, along), Math.cos(radians)), cross(axis, a), Math.sin(radians));
}

/** The vector that lies to the axes `to` as `a` does to the axes `from`. */
export const carried = (a, from, to) => to.reduce((sum, axis, k) => plus(sum, axis, dot(a, from[k])), [0, 0, 0]);

/** A function of one object that works out its result once for each. */
export function remembered(work) {
  const known = new WeakMap();
  return (part) => {
    if (!known.has(part)) known.set(part, work(part));
    return known.get(part);
  };
}
