// The frames that the timeline spans, and the moments between them.

import { bisect, unpack } from "./frame.js";
/** @import {Frame, Moment, Packed} from "./types.js" */

const MOST_REEL_BYTES = 64e6;
/** Enough for a trail and the two frames of a moment. */
const MOST_UNPACKED = 16;

export class Reel {
  /** In the order of their steps. @type {Packed[]} */
  frames = [];
  /** The one that was used longest ago comes first. @type {Map<Packed, Frame>} */
  #unpacked = new Map();
  #bytes = 0;
  #xs = new Float64Array();
  #ys = new Float64Array();

  get first() {
    return this.frames[0]?.step ?? 0;
  }

  get last() {
    return this.frames.at(-1)?.step ?? 0;
  }

  /** @param {Packed} packed @param {number} sceneBytes The size of its scene, if that is new. */
  add(packed, sceneBytes) {
    this.forgetFrom(packed.step);
    this.frames.push(packed);
    this.#bytes += weightOf(packed) + sceneBytes;
    if (this.#bytes > MOST_REEL_BYTES) {
      // The recent past stays whole.
      const recent = this.frames.length * 0.75;
      this.frames = this.frames.filter(
        (_, index, all) => index % 2 === 0 || index >= Math.min(recent, all.length - 1),
      );
      this.#bytes = this.frames.reduce((sum, frame) => sum + weightOf(frame), 0);
    }
  }

  /** @param {number} step */
  forgetFrom(step) {
    const gone = this.frames.splice(bisect(this.frames.length, (index) => this.frames[index].step >= step));
    for (const frame of gone) this.#bytes -= weightOf(frame);
  }

  /** Of the last frame at or before that step, or else of the first. @param {number} step */
  indexAt(step) {
    return Math.max(0, bisect(this.frames.length, (index) => this.frames[index].step > step) - 1);
  }

  /** @param {number} index */
  frame(index) {
    const packed = this.frames[index];
    const frame = this.#unpacked.get(packed) ?? unpack(packed);
    this.#unpacked.delete(packed);
    this.#unpacked.set(packed, frame);
    if (this.#unpacked.size > MOST_UNPACKED) this.#unpacked.delete([...this.#unpacked.keys()][0]);
    return frame;
  }

  /** Its positions hold until the next call. @param {number} step @returns {Moment} */
  moment(step) {
    const index = this.indexAt(step);
    const frame = this.frame(index);
    if (step <= frame.step || this.frames[index + 1]?.scene !== frame.scene) {
      return { frame, next: frame, share: 0, xs: frame.xs, ys: frame.ys };
    }
    const next = this.frame(index + 1);
    const share = (step - frame.step) / (next.step - frame.step);
    const count = frame.ids.length;
    if (this.#xs.length < count) [this.#xs, this.#ys] = [0, 1].map(() => new Float64Array(2 * count));
    const [xs, ys] = [this.#xs.subarray(0, count), this.#ys.subarray(0, count)];
    for (let row = 0, later = 0; row < count; row++) {
      while (later < next.ids.length && next.ids[later] < frame.ids[row]) later++;
      const stays = next.ids[later] === frame.ids[row];
      xs[row] = frame.xs[row] + (stays ? (next.xs[later] - frame.xs[row]) * share : 0);
      ys[row] = frame.ys[row] + (stays ? (next.ys[later] - frame.ys[row]) * share : 0);
    }
    return { frame, next, share, xs, ys };
  }
}

/** With a guess at what the browser adds. @param {Packed} packed */
function weightOf(packed) {
  return packed.bytes.length + 300;
}
