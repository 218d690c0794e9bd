// Vectors, quaternions and matrices, as plain arrays.

/** @import {Placement, Turn, Vector} from "./types.js" */

export const UP = [0, 1, 0];
export const NO_TURN = [0, 0, 0, 1];

/** @param {number} value @param {number} least @param {number} most */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** An S from 0 to 1. @param {number} share */
export function eased(share) {
  const x = clamp(share, 0, 1);
  return x * x * (3 - 2 * x);
}

/** The same angle, from −π to π. @param {number} radians */
export function wrapped(radians) {
  return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
}

/** @param {Vector} a @param {Vector} b */
export function plus(a, b, factor = 1) {
  return [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];
}

/** @param {Vector} a @param {Vector} b */
export function minus(a, b) {
  return plus(a, b, -1);
}

/** @param {Vector} a @param {number} factor */
export function times(a, factor) {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

/** @param {Vector} a @param {Vector} b @param {number} share */
export function toward(a, b, share) {
  return plus(a, minus(b, a), share);
}

/** @param {Vector} a @param {Vector} b */
export function inner(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {Vector} a @param {Vector} b */
export function across(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {Vector} a */
export function norm(a) {
  return Math.sqrt(inner(a, a));
}

/** Zero stays zero. @param {Vector} a */
export function unit(a) {
  return times(a, 1 / (norm(a) || 1));
}

/** The turn `b`, and then `a`. @param {Turn} a @param {Turn} b */
export function compose(a, b) {
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
    a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  ];
}

/** @param {Turn} turn */
export function undone(turn) {
  return [-turn[0], -turn[1], -turn[2], turn[3]];
}

/** @param {Turn} turn @param {Vector} point */
export function rotate(turn, point) {
  const twice = times(across(turn, point), 2);
  return plus(plus(point, twice, turn[3]), across(turn, twice));
}

/** @param {Placement} placement @param {Vector} point */
export function place({ turn, at }, point) {
  return plus(at, rotate(turn, point));
}

/** @param {Vector} axis Of unit length. @param {number} radians */
export function about(axis, radians) {
  const sine = Math.sin(radians / 2);
  return [axis[0] * sine, axis[1] * sine, axis[2] * sine, Math.cos(radians / 2)];
}

/** @param {number} x @param {number} y @param {number} z @param {number} w */
function normalised(x, y, z, w) {
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return length > 1e-9 ? [x / length, y / length, z / length, w / length] : NO_TURN;
}

/** The shortest turn from one direction to another. @param {Vector} from @param {Vector} to */
export function arc(from, to) {
  const [x, y, z] = across(from, to);
  return normalised(x, y, z, norm(from) * norm(to) + inner(from, to));
}

/** @param {Turn} a @param {Turn} b @param {number} share */
export function blend(a, b, share) {
  const [kept, taken] = [1 - share, inner(a, b) + a[3] * b[3] < 0 ? -share : share];
  const part = (/** @type {number} */ at) => a[at] * kept + b[at] * taken;
  return normalised(part(0), part(1), part(2), part(3));
}

/** A point or a turn of the plan, whose third part is the height. @param {number[]} plan */
export function upright([x, y, height, ...real]) {
  return [x, height, -y, ...real];
}

/** The matrix, by columns, whose rows are those planes. @param {number[][]} planes Each is a, b, c and d of ax + by + cz + d. */
export function matrixOf(planes) {
  return Float32Array.from({ length: 16 }, (_, at) => planes[at % 4][at >> 2]);
}

/** The distance along `axis` from `origin`, times `factor`, plus `offset`.
 * @param {Vector} axis @param {Vector} origin @param {number} factor */
export function plane(axis, origin, factor, offset = 0) {
  return [...times(axis, factor), offset - factor * inner(axis, origin)];
}
