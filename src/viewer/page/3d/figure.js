// A figure's skeleton and clips, and a pose of it.

import { fromBase64 } from "../replay.js";
import { blend, compose, place, undone } from "./algebra.js";
import { floatsOf } from "./gl.js";
/** @import {ClipData, FigureData, Placement, Turn} from "./types.js" */

/** @typedef {{seconds: number, frames: number, rotations: Float32Array, offsets: Float32Array, firstFrame: number}} Clip */
/** @typedef {{speed: number, clip: Clip}} Gait */

/** A body narrower than this is a child's. */
const GROWN_UP = 0.17;

export class Figure {
  /** Those of all its clips, one after another. @type {Clip[]} */
  clips = [];
  frames = 0;

  /** @param {FigureData} data */
  constructor(data) {
    this.data = data;
    this.joints = data.parents.length;
    this.offsets = floatsOf(data.offsets);
    /** Where each joint is at rest. */
    this.rest = this.offsets.slice();
    data.parents.forEach((parent, joint) => {
      for (let axis = 0; axis < 3 && parent >= 0; axis++)
        this.rest[3 * joint + axis] += this.rest[3 * parent + axis];
    });
    const heights = data.parents.map((_, joint) => this.rest[3 * joint + 1]);
    /** The joints that are lowest at rest. */
    this.toes = [...heights.keys()].filter((joint) => heights[joint] === Math.min(...heights));
    const gait = (/** @type {{speed: number, clip: ClipData}} */ it) => ({
      speed: it.speed,
      clip: this.#add(it.clip),
    });
    this.stances = data.stances.map((clip) => this.#add(clip));
    this.gaits = data.gaits.map(gait);
    this.slopes = data.slopes.map((it) => ({ slope: it.slope, ...gait(it.gait) }));
    this.actions = data.actions.map((it) => ({ ...it, clip: this.#add(it.clip) }));
    this.moods = data.moods && this.#add(data.moods);
  }

  /** @param {ClipData} data @returns {Clip} */
  #add({ seconds, frames, rotations, offsets }) {
    const parts = Float32Array.from(new Int16Array(fromBase64(rotations).buffer), (part) => part / 0x7fff);
    const clip = { seconds, frames, rotations: parts, offsets: floatsOf(offsets), firstFrame: this.frames };
    this.frames += frames;
    this.clips.push(clip);
    return clip;
  }

  /** @param {number} id @param {number} radius */
  scaleOf(id, radius) {
    const { outfits, statures, isBuiltIn } = this.data;
    const growth = isBuiltIn && radius < GROWN_UP ? Math.max(radius / GROWN_UP, 0.5) : 1;
    return statures[id % statures.length] * outfits[id % outfits.length].scale * growth;
  }
}

export class Posture {
  /** @param {Figure} figure */
  constructor(figure) {
    this.figure = figure;
    this.rotations = new Float32Array(4 * figure.joints);
    this.offsets = figure.offsets.slice();
  }

  /** Moves toward a clip, `share` of the way through it: the joints above the waist by one weight, and the rest by another.
   * @param {Clip} clip @param {number} share @param {number} upper */
  mix({ frames, rotations, offsets }, share, upper, lower = upper) {
    const [{ joints, data }, own] = [this.figure, this.rotations];
    const at = Math.min(Math.max(share, 0), 1) * (frames - 1);
    const frame = Math.min(Math.floor(at), frames - 2);
    const between = at - frame;
    for (
      let joint = 0, to = 0, a = 4 * joints * frame, b = a + 4 * joints;
      joint < joints;
      joint++, to += 4, a += 4, b += 4
    ) {
      const weight = data.isUpper[joint] ? upper : lower;
      if (weight === 0) continue;
      const first = sideOf(own, to, rotations, a) * weight * (1 - between);
      const second = sideOf(rotations, a, rotations, b) * sideOf(own, to, rotations, a) * weight * between;
      let squares = 0;
      for (let part = 0; part < 4; part++) {
        const value =
          own[to + part] * (1 - weight) + rotations[a + part] * first + rotations[b + part] * second;
        own[to + part] = value;
        squares += value * value;
      }
      for (let part = 0, factor = 1 / Math.sqrt(squares); part < 4; part++) own[to + part] *= factor;
    }
    data.sliding.forEach((joint, slot) => {
      const [from, step] = [3 * (data.sliding.length * frame + slot), 3 * data.sliding.length];
      for (let axis = 0; axis < 3; axis++) {
        const value = offsets[from + axis] * (1 - between) + offsets[from + step + axis] * between;
        this.offsets[3 * joint + axis] +=
          (value - this.offsets[3 * joint + axis]) * (data.isUpper[joint] ? upper : lower);
      }
    });
  }

  /** @param {number} joint */
  rotation(joint) {
    return turnAt(this.rotations, 4 * joint);
  }

  /** @param {number} joint @param {Turn} turn @param {number} weight */
  turnTo(joint, turn, weight) {
    this.rotations.set(blend(this.rotation(joint), turn, weight), 4 * joint);
  }

  /** A joint in the figure's own space, or that space itself for -1. @param {number} joint @returns {Placement} */
  joint(joint) {
    if (joint < 0) return { turn: [0, 0, 0, 1], at: [0, 0, 0] };
    const [above, { offsets }] = [this.above(joint), this];
    const at = place(above, [offsets[3 * joint], offsets[3 * joint + 1], offsets[3 * joint + 2]]);
    return { turn: compose(above.turn, this.rotation(joint)), at };
  }

  /** @param {number} joint @returns {Placement} */
  above(joint) {
    return this.joint(this.figure.data.parents[joint]);
  }

  /** Turns a joint by a turn that is given in the figure's own space. @param {number} joint @param {Turn} turn */
  turnBy(joint, turn) {
    const above = this.above(joint).turn;
    this.turnTo(joint, compose(compose(undone(above), compose(turn, above)), this.rotation(joint)), 1);
  }

  /** Raises the root, if a blend of straight and bent legs has put a foot under the ground. */
  standOnGround() {
    const { toes, rest } = this.figure;
    this.offsets[1] += Math.max(0, ...toes.map((joint) => rest[3 * joint + 1] - this.joint(joint).at[1]));
  }

  /** Writes, for each joint, the turn and then the move that take its vertices from rest to this pose.
   * @param {Float32Array} table @param {number} first */
  skin(table, first) {
    const { joints, rest, data } = this.figure;
    const { rotations, offsets } = this;
    for (let joint = 0; joint < joints; joint++) {
      const [parent, to, from] = [data.parents[joint], first + 8 * joint, 4 * joint];
      for (let part = 0; part < 4; part++) table[to + part] = rotations[from + part];
      for (let axis = 0; axis < 3; axis++) table[to + 4 + axis] = offsets[3 * joint + axis];
      if (parent >= 0) placeWithin(table, first + 8 * parent, to);
    }
    for (let joint = 0, to = first; joint < joints; joint++, to += 8)
      addTurned(table, to, -rest[3 * joint], -rest[3 * joint + 1], -rest[3 * joint + 2], to + 4);
  }
}

/** @param {Float32Array} numbers @param {number} at */
export function turnAt(numbers, at) {
  return [numbers[at], numbers[at + 1], numbers[at + 2], numbers[at + 3]];
}

/** −1 if two quaternions point apart, and else 1.
 * @param {Float32Array} a @param {number} i @param {Float32Array} b @param {number} j */
function sideOf(a, i, b, j) {
  return a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2] + a[i + 3] * b[j + 3] < 0 ? -1 : 1;
}

/** Adds a vector, turned by the quaternion at `turn`, to the vector at `to`.
 * @param {Float32Array} table @param {number} turn @param {number} x @param {number} y @param {number} z @param {number} to */
function addTurned(table, turn, x, y, z, to) {
  const [i, j, k, w] = [table[turn], table[turn + 1], table[turn + 2], table[turn + 3]];
  const [a, b, c] = [2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)];
  table[to] += x + w * a + j * c - k * b;
  table[to + 1] += y + w * b + k * a - i * c;
  table[to + 2] += z + w * c + i * b - j * a;
}

/** Takes the placement at `own` out of the space of the one at `parent`.
 * @param {Float32Array} table @param {number} parent @param {number} own */
function placeWithin(table, parent, own) {
  const [x, y, z] = [table[own + 4], table[own + 5], table[own + 6]];
  for (let axis = 4; axis < 7; axis++) table[own + axis] = table[parent + axis];
  addTurned(table, parent, x, y, z, own + 4);
  const turn = compose(turnAt(table, parent), turnAt(table, own));
  for (let part = 0; part < 4; part++) table[own + part] = turn[part];
}
