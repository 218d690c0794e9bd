// Poses one person who is near the camera, by blending the figure's baked clips.

import {
  NO_TURN,
  UP,
  about,
  blend,
  clamp,
  compose,
  eased,
  minus,
  plus,
  rotate,
  times,
  undone,
  wrapped,
} from "./algebra.js";
import { Posture, turnAt } from "./figure.js";
import { Gaze, Reach } from "./limbs.js";
/** @import {Figure, Gait} from "./figure.js" */
/** @import {Cue, Vector} from "./types.js" */

/** The lags, in seconds, with which a body follows its heading, and its speed, slope and mood. */
const TURNING_LAG = 0.12;
const PACE_LAG = 0.15;
/** How long a change of action takes, and one of posture. */
const ACTION_SECONDS = 0.45;
const POSTURE_SECONDS = 0.9;
/** One who is faster than this leaves its posture. */
export const SHUFFLING = 0.3;
/** One who turns on the spot steps as if it walked this many metres for each radian. */
const PIVOT = 0.1;
/** At the mouth, a thing is tipped by so many radians. */
const TIPPED = 0.9;
/** At most so many people are posed one by one. The others show the nearest frame of a clip. */
export const MOST_ACTORS = 96;

/** How far an action's clip has come. One that is played once fills the length that its script gives it.
 * @param {Figure["actions"][number]} action @param {number} elapsed @param {number} length Or 0. @param {number} id */
export function shareOfAction({ clip, isOnce }, elapsed, length, id) {
  if (isOnce) return Math.min(elapsed / (length || clip.seconds), 1);
  return (elapsed / clip.seconds + id * 0.618) % 1;
}

export class Actor {
  time = -Infinity;
  yaw = 0;
  #speed = 0;
  #slope = 0;
  #mood = 0;
  #phase = 0;
  #posture = { index: -1, since: 0 };
  #action = { index: -1, start: 0 };
  /** What the pose differed by when the clips last changed, and the seconds in which that fades. */
  #jump = { turns: [NO_TURN], moves: new Float32Array(), left: 0, length: 1 };
  #gaze = new Gaze();
  #hands = [new Reach(0), new Reach(1)];

  /** @param {Figure} figure @param {number} id */
  constructor(figure, id) {
    this.figure = figure;
    this.id = id;
    this.pose = new Posture(figure);
    /** The pose before the arms and the head were turned. */
    this.base = new Posture(figure);
    this.at = [0, 0, 0];
    this.scale = 1;
  }

  /** @param {Vector} own */
  toWorld(own) {
    return plus(this.at, rotate(about(UP, this.yaw), own), this.scale);
  }

  /** @param {Vector} world */
  toOwn(world) {
    return times(rotate(about(UP, -this.yaw), minus(world, this.at)), 1 / this.scale);
  }

  /** Where that hand holds things, and how they are turned. @param {number} side */
  grip(side) {
    const arm = this.figure.data.arms[side];
    const hand = this.#hands[side];
    const turn = compose(about(UP, this.yaw), about([-1, 0, 0], TIPPED * hand.tipping()));
    return arm && { at: this.toWorld(hand.tip(this.pose, arm)), turn };
  }

  /** @param {Cue} cue */
  follow(cue) {
    // After a jump in time, everything is at once as it should be.
    const seconds = cue.time >= this.time && cue.time - this.time <= 1 ? cue.time - this.time : Infinity;
    const follows = (/** @type {number} */ lag) => 1 / (1 + lag / seconds);
    const turn = wrapped(cue.yaw - this.yaw) * follows(TURNING_LAG);
    const pivoting = seconds > 0 ? (Math.abs(turn) / seconds) * PIVOT : 0;
    [this.time, this.at, this.scale, this.yaw] = [cue.time, cue.at, cue.scale, this.yaw + turn];
    this.#speed +=
      ((Math.abs(cue.speed) > pivoting ? cue.speed / cue.scale : pivoting) - this.#speed) * follows(PACE_LAG);
    this.#slope += (cue.slope - this.#slope) * follows(PACE_LAG);
    this.#mood += (cue.mood - this.#mood) * follows(4 * PACE_LAG);

    const hands = this.#hands.filter((hand) => hand.advance(this, cue, seconds));
    this.#play(cue, seconds);
    this.#smooth(cue, seconds);
    const { pose, figure } = this;
    const { spine, head, arms, crouching } = figure.data;
    const crouch = Math.max(0, ...hands.map((hand) => hand.crouch()));
    if (crouch > 0 && crouching !== null && this.#posture.index < 0)
      pose.mix(figure.actions[crouching].clip, 0, crouch);
    if (figure.data.isBuiltIn && (crouch > 0 || this.#jump.left > 0)) pose.standOnGround();
    for (const hand of hands) hand.prepare(pose, arms[hand.side], spine);
    if (head)
      this.#gaze.turnHead(pose, head, cue.gesture?.gaze ? this.toOwn(cue.gesture.gaze) : null, seconds);
    for (const hand of hands) hand.moveArm(pose, arms[hand.side], head);
  }

  /** The posture's index, or -1. An action that is a posture counts as one. @param {Cue} cue */
  #postureOf({ speed, posture, action }) {
    if (Math.abs(speed) > SHUFFLING) return -1;
    return this.figure.actions[action]?.isPosture ? action : posture;
  }

  /** @param {Cue} cue @param {number} seconds */
  #play(cue, seconds) {
    const { pose, figure, id } = this;
    const stance = figure.stances[id % figure.stances.length];
    pose.rotations.fill(0);
    pose.mix(stance, (cue.time / stance.seconds + id * 0.618) % 1, 1);
    const walking = this.#walk(cue, seconds);
    const [posture, action] = [figure.actions[this.#postureOf(cue)], figure.actions[cue.action]];
    if (posture) {
      const since = this.#posture.index < 0 && seconds < Infinity ? cue.time : this.#posture.since;
      pose.mix(posture.clip, shareOfAction(posture, cue.time - since, 0, id), 1);
    }
    if (action && cue.gesture && !action.isPosture) {
      const share = shareOfAction(action, Math.max(cue.time - cue.gesture.start, 0), cue.gesture.length, id);
      pose.mix(action.clip, share, 1, posture ? 0 : 1 - walking);
    }
    if (figure.moods && Math.abs(this.#mood) > 0.02) {
      const [{ rotations }, size] = [figure.moods, 4 * figure.joints];
      for (let joint = 0; joint < figure.joints; joint++) {
        if (!figure.data.isUpper[joint]) continue;
        const felt = turnAt(rotations, (this.#mood < 0 ? 0 : 2 * size) + 4 * joint);
        const change = compose(felt, undone(turnAt(rotations, size + 4 * joint)));
        pose.turnTo(joint, compose(change, pose.rotation(joint)), Math.abs(this.#mood));
      }
    }
  }

  /** Gives how much of the pose is the gait. @param {Cue} cue @param {number} seconds */
  #walk(cue, seconds) {
    const [{ gaits, slopes }, speed] = [this.figure, Math.abs(this.#speed)];
    if (speed < 0.01) return 0;
    const next = gaits.findIndex((gait) => gait.speed >= speed);
    const [slower, faster] =
      next < 0 ? [gaits[gaits.length - 1], null] : [gaits[next - 1] ?? null, gaits[next]];
    const share = faster ? (speed - (slower?.speed ?? 0)) / (faster.speed - (slower?.speed ?? 0)) : 0;
    const incline = slopes.find(({ slope }) => slope * this.#slope > 0) ?? null;
    const climbing = incline ? clamp(this.#slope / incline.slope, 0, 1) * Math.min(speed / SHUFFLING, 1) : 0;
    /** @type {[Gait | null, number][]} */
    const layers = [
      [slower, 1],
      [faster, share],
      [incline, climbing],
    ];
    let stride = 0;
    for (const [gait, weight] of layers)
      if (gait) stride += (gait.speed * gait.clip.seconds - stride) * weight;
    const phase = seconds < Infinity ? this.#phase + (this.#speed * seconds) / stride : cue.phase;
    this.#phase = phase - Math.floor(phase);
    for (const [gait, weight] of layers)
      if (gait && weight > 0) this.pose.mix(gait.clip, this.#phase, weight);
    return slower ? 1 : share;
  }

  /** Lets the jump at a change of clips fade. @param {Cue} cue @param {number} seconds */
  #smooth(cue, seconds) {
    const { pose, base } = this;
    const [posture, start] = [this.#postureOf(cue), cue.action < 0 ? 0 : (cue.gesture?.start ?? 0)];
    const hasNewPosture = posture !== this.#posture.index;
    if (hasNewPosture || cue.action !== this.#action.index || Math.abs(start - this.#action.start) > 0.02) {
      const length = hasNewPosture ? POSTURE_SECONDS : Math.max(ACTION_SECONDS, this.#jump.left);
      const turns = this.figure.data.parents.map((_, joint) =>
        compose(base.rotation(joint), undone(pose.rotation(joint))),
      );
      this.#jump = {
        turns,
        moves: base.offsets.map((part, at) => part - pose.offsets[at]),
        left: length,
        length,
      };
      if (hasNewPosture) this.#posture = { index: posture, since: seconds < Infinity ? cue.time : 0 };
      this.#action = { index: cue.action, start };
    }
    const jump = this.#jump;
    jump.left = Math.max(jump.left - seconds, 0);
    if (jump.left > 0) {
      const weight = eased(jump.left / jump.length);
      jump.turns.forEach((turn, joint) =>
        pose.turnTo(joint, compose(blend(NO_TURN, turn, weight), pose.rotation(joint)), 1),
      );
      jump.moves.forEach((move, at) => (pose.offsets[at] += move * weight));
    }
    base.rotations.set(pose.rotations);
    base.offsets.set(pose.offsets);
  }
}
