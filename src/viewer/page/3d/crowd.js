// Finds who is in the picture, and gives each a level of detail and a pose.

import { RADIANS_PER_HEADING, rowOf } from "../frame.js";
import { Actor, MOST_ACTORS, SHUFFLING, shareOfAction } from "./actor.js";
import { plus, toward, wrapped } from "./algebra.js";
/** @import {Figure} from "./figure.js" */
/** @import {Lens} from "./lens.js" */
/** @import {Troupe} from "./troupe.js" */
/** @import {Cue, Gesture, Turn, Vector} from "./types.js" */
/** @import {Frame, Look, Moment} from "../types.js" */

/** A metre must cover so many pixels for a person to be posed by itself, and for the middle level of detail. */
const NEAR_PIXELS = 22;
const MIDDLE_PIXELS = 9;
/** People this many metres outside the picture are drawn, for their limbs and their shadows. */
const FRINGE = 2.5;

/** @typedef {{object: number, part: number, at: Vector, turn: Turn}} Held */

export class Crowd {
  /** By id. @type {Map<number, Actor>} */
  actors = new Map();
  /** What those hold. @type {Held[]} */
  held = [];
  /** For each row of a frame: its row in the next, or -1; its position and yaw; and its depth, or 0 if it is out of sight. */
  #nexts = new Int32Array();
  #spots = new Float32Array();
  #depths = new Float32Array();
  /** @type {Frame[]} */
  #paired = [];

  /** @param {Moment} moment */
  #pair({ frame, next }) {
    if (this.#paired[0] === frame && this.#paired[1] === next) return;
    this.#paired = [frame, next];
    const { ids } = frame;
    if (this.#nexts.length < ids.length) {
      const room = 2 * ids.length;
      [this.#nexts, this.#spots, this.#depths] = [
        new Int32Array(room),
        new Float32Array(4 * room),
        new Float32Array(room),
      ];
    }
    for (let row = 0, later = 0; row < ids.length; row++) {
      while (later < next.ids.length && next.ids[later] < ids[row]) later++;
      this.#nexts[row] = next.ids[later] === ids[row] ? later : -1;
    }
  }

  /** Works out where everyone is. It comes before all else for a moment. @param {Moment} moment */
  locate(moment) {
    this.#pair(moment);
    const { frame, next, share, xs, ys } = moment;
    const [[left, bottom], spots, nexts] = [frame.scene.set.origin, this.#spots, this.#nexts];
    for (let row = 0; row < frame.ids.length; row++) {
      const later = nexts[row];
      const turn = later < 0 ? 0 : ((next.headings[later] - frame.headings[row] + 192) & 127) - 64;
      spots[4 * row] = xs[row] - left;
      spots[4 * row + 1] =
        frame.heights[row] + (later < 0 ? 0 : (next.heights[later] - frame.heights[row]) * share);
      spots[4 * row + 2] = bottom - ys[row];
      spots[4 * row + 3] = (frame.headings[row] + turn * share) * RADIANS_PER_HEADING + Math.PI / 2;
    }
  }

  /** @param {number} row */
  spotOf(row) {
    const [x, y, z, yaw] = this.#spots.subarray(4 * row, 4 * row + 4);
    return { at: [x, y, z], yaw: wrapped(yaw) };
  }

  /** Gives the depth up to which people are posed one by one. @param {Frame} frame @param {Lens} lens @param {number} ceiling */
  #cull({ ids }, lens, ceiling) {
    const [{ eye, forward, right, above, focal }, spots, depths] = [lens, this.#spots, this.#depths];
    const [wide, high] = [lens.width / 2 / focal, lens.height / 2 / focal];
    const [[eyeX, eyeY, eyeZ], [fx, fy, fz], [rx, , rz], [ax, ay, az]] = [eye, forward, right, above];
    const near = [];
    for (let row = 0; row < ids.length; row++) {
      const x = spots[4 * row] - eyeX;
      const y = spots[4 * row + 1] + 0.9 - eyeY;
      const z = spots[4 * row + 2] - eyeZ;
      const depth = x * fx + y * fy + z * fz;
      const isInSight =
        Math.abs(x * rx + z * rz) < depth * wide + FRINGE &&
        Math.abs(x * ax + y * ay + z * az) < depth * high + FRINGE &&
        spots[4 * row + 1] < ceiling;
      depths[row] = isInSight ? Math.max(depth, 0.01) : 0;
      if (isInSight && depth < focal / NEAR_PIXELS) near.push(depths[row]);
    }
    return near.length > MOST_ACTORS ? Float32Array.from(near).sort()[MOST_ACTORS] : focal / NEAR_PIXELS;
  }

  /** @param {Moment} moment @param {Troupe[]} troupes @param {Lens} lens
   * @param {{ceiling: number, tints: number[], hidden: number}} options Tints go by look. `hidden` is an id, or 0. */
  cast(moment, troupes, lens, { ceiling, tints, hidden }) {
    const { frame, next, share } = moment;
    const time = (frame.step + (next.step - frame.step) * share) * frame.scene.dt;
    const [nearest, middle] = [this.#cull(frame, lens, ceiling), lens.focal / MIDDLE_PIXELS];
    const [spots, depths, nexts, known] = [this.#spots, this.#depths, this.#nexts, this.actors];
    [this.actors, this.held] = [new Map(), []];
    for (const troupe of troupes) troupe.clear();
    for (let row = 0; row < frame.ids.length; row++) {
      if (depths[row] === 0) continue;
      // What happens in a step shows in the frame after it.
      const source = nexts[row] < 0 ? frame : next;
      const own = nexts[row] < 0 ? row : nexts[row];
      const id = frame.ids[row];
      const look = source.looks[source.lookOf[own]];
      const troupe = troupes[look.figure];
      const scale = troupe.figure.scaleOf(id, look.radius);
      const phase =
        source.phases[own] + cadenceOf(source.speeds[own]) * (time - source.step * frame.scene.dt);
      let [level, yaw, shown] = [depths[row] < middle ? 1 : 2, spots[4 * row + 3], 0];
      if (depths[row] < nearest) {
        const old = known.get(id);
        const actor = old?.figure === troupe.figure ? old : new Actor(troupe.figure, id);
        this.#direct(actor, { ...this.#cueOf(moment, row), time, scale, phase, ...look });
        [level, yaw, shown] = [0, actor.yaw, troupe.addPose(actor.pose)];
      } else {
        shown = frameOf(troupe.figure, source, own, look, phase, time);
      }
      if (id !== hidden)
        troupe.add(
          id,
          level,
          shown,
          spots[4 * row],
          spots[4 * row + 1],
          spots[4 * row + 2],
          yaw,
          scale,
          tints[frame.lookOf[row]],
        );
    }
    for (const troupe of troupes) troupe.upload();
  }

  /** @param {Actor} actor @param {Cue} cue */
  #direct(actor, cue) {
    actor.follow(cue);
    this.actors.set(actor.id, actor);
    cue.gesture?.hands.forEach(({ holds }, side) => {
      const grip = holds && actor.grip(side);
      if (holds && grip) this.held.push({ ...holds, ...grip });
    });
  }

  /** @param {Moment} moment @param {number} row */
  #cueOf({ frame, next, share }, row) {
    const later = this.#nexts[row];
    const [source, own] = later < 0 ? [frame, row] : [next, later];
    const run = Math.hypot(source.xs[own] - frame.xs[row], source.ys[own] - frame.ys[row]);
    const slope = run > 0.015 ? (source.heights[own] - frame.heights[row]) / run : 0;
    const [before, gesture] = [gestureOf(frame, row), gestureOf(source, own)];
    gesture?.hands.forEach(({ reach }, side) => {
      const earlier = before?.hands[side].reach;
      if (reach && earlier && Math.abs(reach.start - earlier.start) < 0.02)
        reach.point = toward(earlier.point, reach.point, share);
    });
    return { ...this.spotOf(row), speed: source.speeds[own], slope, gesture };
  }

  /** The id of the person at a pixel, or 0. @param {Frame} frame @param {Lens} lens @param {number[]} pixel */
  pick({ ids }, lens, [across, down]) {
    let [id, least] = [0, Infinity];
    for (let row = 0; row < ids.length; row++) {
      const depth = this.#depths[row];
      if (depth < 0.5 || depth > least) continue;
      const [x, y] = lens.project(plus(this.spotOf(row).at, [0, 0.9, 0]));
      const metre = lens.focal / depth;
      if (Math.abs(x - across) < 0.35 * metre + 4 && Math.abs(y - down) < 0.9 * metre + 4)
        [id, least] = [ids[row], depth];
    }
    return id;
  }

  /** Where somebody is, unless they are not there. @param {Frame} frame @param {number} id */
  find(frame, id) {
    const row = rowOf(frame, id);
    return row < 0 ? null : { ...this.spotOf(row), look: frame.looks[frame.lookOf[row]] };
  }
}

/** The cycles a second that the simulation gives legs at that speed. @param {number} speed */
function cadenceOf(speed) {
  return speed === 0 ? 0 : Math.max(Math.sqrt(Math.abs(speed)) / 1.22, 0.7);
}

/** A row's gesture, with its points in the world. @param {Frame} frame @param {number} row @returns {Gesture | undefined} */
function gestureOf({ gestures, ids, xs, ys, heights, scene }, row) {
  const gesture = gestures.get(ids[row]);
  if (!gesture) return undefined;
  const at = [xs[row] - scene.set.origin[0], heights[row], scene.set.origin[1] - ys[row]];
  const hands = gesture.hands.map(({ reach, holds }) => ({
    holds,
    reach: reach && { ...reach, point: plus(at, reach.point) },
  }));
  return { ...gesture, gaze: gesture.gaze && plus(at, gesture.gaze), hands };
}

/** The one baked frame that is most like what somebody does.
 * @param {Figure} figure @param {Frame} frame @param {number} row @param {Look} look @param {number} phase @param {number} time */
function frameOf({ gaits, stances, actions }, frame, row, look, phase, time) {
  const id = frame.ids[row];
  const speed = Math.abs(frame.speeds[row]);
  let clip = stances[id % stances.length];
  let share = 0;
  if (speed > SHUFFLING || (speed > 0.1 && look.posture < 0 && look.action < 0)) {
    let at = 0;
    while (at + 1 < gaits.length && 2 * speed > gaits[at].speed + gaits[at + 1].speed) at++;
    clip = gaits[at].clip;
    share = phase - Math.floor(phase);
  } else if (look.posture >= 0 || look.action >= 0) {
    const action = actions[look.posture >= 0 ? look.posture : look.action];
    const gesture = action.isOnce && look.posture < 0 ? frame.gestures.get(id) : undefined;
    clip = action.clip;
    share = shareOfAction(action, Math.max(time - (gesture?.start ?? 0), 0), gesture?.length ?? 0, id);
  } else {
    share = (time / clip.seconds + id * 0.618) % 1;
  }
  return clip.firstFrame + Math.round(share * (clip.frames - 1));
}
