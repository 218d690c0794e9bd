// Turns a near person's head and arms toward their targets. It is a lighter form of `looking.rs` and `reaching.rs`.

import {
  NO_TURN,
  UP,
  about,
  across,
  arc,
  blend,
  clamp,
  compose,
  eased,
  inner,
  minus,
  norm,
  place,
  plus,
  rotate,
  times,
  toward,
  undone,
  unit,
} from "./algebra.js";
/** @import {Actor} from "./actor.js" */
/** @import {Posture} from "./figure.js" */
/** @import {Arm, Cue, Head, Vector} from "./types.js" */

/** How far the head turns aside, up and down, and beyond what it gives up, in radians. */
const NECK = { aside: 1.25, up: 0.7, down: 0.9, behind: 2.2 };
/** The longest and the shortest that a hand takes to get somewhere, and how long it takes to come back. */
const REACH_SECONDS = { longest: 0.9, shortest: 0.25, back: 0.55 };
/** The trunk leans once the arm would be this straight, by up to so many radians. */
const COMFORTABLE = 0.94;
const MOST_LEAN = 0.95;
/** Indices of an arm's grips. */
const GRASP = 0;
const EATING = 5;

export class Gaze {
  #yaw = 0;
  #pitch = 0;
  #weight = 0;

  /** @param {Posture} pose @param {Head} head @param {Vector | null} target In the figure's own space. @param {number} seconds */
  turnHead(pose, head, target, seconds) {
    const isLooking = target !== null && Math.abs(Math.atan2(target[0], target[2])) < NECK.behind;
    if (isLooking) {
      const [x, y, z] = minus(target, place(pose.joint(head.joint), head.eyes));
      const share = this.#weight === 0 ? 1 : 1 / (1 + 0.12 / seconds);
      this.#yaw +=
        (clamp(0.85 * Math.atan2(target[0], target[2]), -NECK.aside, NECK.aside) - this.#yaw) * share;
      this.#pitch +=
        (clamp(0.85 * Math.atan2(-y, Math.hypot(x, z)), -NECK.up, NECK.down) - this.#pitch) * share;
    }
    this.#weight = clamp(this.#weight + (isLooking ? seconds : -seconds) / 0.4, 0, 1);
    if (this.#weight === 0) return;
    const joints = head.neck === null ? [head.joint] : [head.neck, head.joint];
    const turn = compose(
      undone(pose.above(joints[0]).turn),
      compose(about(UP, this.#yaw), about([1, 0, 0], this.#pitch)),
    );
    for (const joint of joints)
      pose.turnTo(joint, blend(NO_TURN, turn, 1 / joints.length), eased(this.#weight));
  }
}

/** Where a hand is drawn to, as a weighted sum: a point times its weight, that weight, those of the mouth and of the
 * spot in front of the body, and that of each grip. @typedef {number[]} Pull */
const [TO_POINT, TO_MOUTH, TO_AHEAD, GRIPS] = [3, 4, 5, 6];
const NO_PULL = Array.from({ length: GRIPS + 6 }, () => 0);

export class Reach {
  #errand = "";
  #left = 0;
  #length = 1;
  /** @type {Pull} */
  #from = NO_PULL;
  /** @type {Pull} */
  #now = NO_PULL;

  /** @param {number} side 0 is the left. */
  constructor(side) {
    this.side = side;
    this.outward = side === 0 ? 1 : -1;
  }

  get #weight() {
    return this.#now[TO_POINT] + this.#now[TO_MOUTH] + this.#now[TO_AHEAD];
  }

  /** Gives whether the hand has anything to do. @param {Actor} actor @param {Cue} cue @param {number} seconds */
  advance(actor, { gesture, action, time }, seconds) {
    const { reach, holds } = gesture?.hands[this.side] ?? {};
    if (!reach && !holds && this.#weight === 0 && this.#errand === "") return false;
    const goal = [...NO_PULL];
    let [errand, length] = ["", REACH_SECONDS.back];
    if (reach && (action < 0 || reach.target !== "ahead")) {
      goal[{ point: TO_POINT, mouth: TO_MOUTH, ahead: TO_AHEAD }[reach.target]] = 1;
      goal[GRIPS + (reach.target === "mouth" ? EATING : reach.grip)] = 1;
      if (reach.target === "point") {
        const isShared = gesture?.hands.every((hand) => hand.reach?.start === reach.start);
        goal.splice(0, 3, ...plus(actor.toOwn(reach.point), [this.outward, 0, 0], isShared ? 0.1 : 0));
      }
      errand = `${reach.target} ${reach.start.toFixed(1)}`;
      length =
        Math.min(reach.length, REACH_SECONDS.longest) -
        Math.max(time - reach.start - Math.min(seconds, 1), 0);
    } else if (holds && action < 0) {
      [goal[TO_AHEAD], goal[GRIPS + GRASP], errand] = [1, 1, "carrying"];
    }
    if (errand !== this.#errand) {
      [this.#errand, this.#from] = [errand, this.#now];
      this.#left = this.#length = Math.max(length, REACH_SECONDS.shortest);
    }
    this.#left = Math.max(this.#left - seconds, 0);
    const progress = 1 - this.#left / this.#length;
    this.#now = goal.map((value, at) => this.#from[at] + (value - this.#from[at]) * eased(progress));
    this.#now[1] += 0.07 * (4 * progress * (1 - progress)) ** 2 * this.#now[TO_POINT];
    return true;
  }

  /** From 0 for a thing that is upright, to 1 for one that is tipped to the lips. */
  tipping() {
    return this.#now[TO_MOUTH] ** 3;
  }

  crouch() {
    return clamp((0.8 * this.#now[TO_POINT] - this.#now[1]) / 0.6, 0, this.#now[TO_POINT]);
  }

  /** The point of the hand that touches things, in the figure's own space. @param {Posture} pose @param {Arm} arm */
  tip(pose, { grips, end }) {
    const usual = grips[GRASP].contact;
    const contact = grips.reduce(
      (sum, grip, at) => plus(sum, minus(grip.contact, usual), this.#now[GRIPS + at]),
      usual,
    );
    return place(pose.joint(end), contact);
  }

  /** Shapes the hand, and leans the trunk. @param {Posture} pose @param {Arm | null} arm @param {number | null} spine */
  prepare(pose, arm, spine) {
    if (!arm) return;
    let sum = 1 - this.#weight;
    arm.grips.forEach(({ rotations }, at) => {
      const share = this.#now[GRIPS + at];
      sum += share;
      if (share > 1e-6) for (const [joint, turn] of rotations) pose.turnTo(joint, turn, share / sum);
    });
    if (spine === null || this.#now[TO_POINT] < 1e-4) return;
    const waist = pose.joint(spine).at;
    const [shoulder, elbow] = [arm.upper, arm.lower].map((joint) => pose.joint(joint).at);
    const length = COMFORTABLE * (norm(minus(elbow, shoulder)) + norm(minus(this.tip(pose, arm), elbow)));
    const [lever, target] = [shoulder, times(this.#now, 1 / this.#now[TO_POINT])].map((point) =>
      minus(point, waist),
    );
    const axis = unit(across(lever, target));
    const most = Math.min(MOST_LEAN, Math.acos(clamp(inner(unit(lever), unit(target)), -1, 1)));
    let angle = 0;
    for (let round = 0; round < 3; round++) {
      const lacking = norm(minus(target, rotate(about(axis, angle), lever))) - length;
      angle = Math.min(angle + Math.max(lacking, 0) / norm(lever), most);
    }
    pose.turnBy(spine, about(axis, angle * this.#now[TO_POINT]));
  }

  /** @param {Posture} pose @param {Arm | null} arm @param {Head | null} head */
  moveArm(pose, arm, head) {
    if (!arm) return;
    const [root, natural] = [pose.joint(arm.upper).at, this.tip(pose, arm)];
    const ahead = plus(root, rotate(pose.above(arm.upper).turn, arm.ahead));
    const mouth = head ? place(pose.joint(head.joint), head.mouth) : ahead;
    const pulled = plus(plus(this.#now, mouth, this.#now[TO_MOUTH]), ahead, this.#now[TO_AHEAD]);
    const target = minus(plus(pulled, natural, 1 - this.#weight), root);

    // The law of cosines gives the elbow, which points down and out.
    const [middle, tip, along] = [minus(pose.joint(arm.lower).at, root), minus(natural, root), unit(target)];
    const [upper, lower] = [norm(middle), norm(minus(tip, middle))];
    const distance = clamp(
      norm(target),
      Math.abs(upper - lower) + 1e-3,
      Math.max(0.998 * (upper + lower), norm(tip)),
    );
    const square = (/** @type {Vector} */ to, /** @type {Vector} */ line) =>
      unit(plus(to, line, -inner(to, line)));
    const bend = rotate(arc(tip, along), square(middle, unit(tip)));
    const chest = pose.above(arm.upper).turn;
    const pole = rotate(compose(arc(rotate(chest, [0, 0, 1]), along), chest), [0.4 * this.outward, -0.9, 0]);
    const aside = square(toward(bend, pole, this.#weight), along);
    const depth = (upper * upper - lower * lower + distance * distance) / (2 * distance);
    const elbow = plus(times(along, depth), aside, Math.sqrt(Math.max(upper * upper - depth * depth, 0)));
    const turn = arc(middle, elbow);
    pose.turnBy(arm.upper, turn);
    pose.turnBy(arm.lower, arc(rotate(turn, minus(tip, middle)), minus(times(along, distance), elbow)));
  }
}
