// Unpacks the frames that `frame.rs` packs.

import { upright } from "./3d/algebra.js";
/** @import {Gesture, Hand} from "./3d/types.js" */
/** @import {Activity, Frame, Look, Packed, Pose, Scene, Section, SmartObject} from "./types.js" */

export const RADIANS_PER_HEADING = (2 * Math.PI) / 128;

class Numbers {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let number = 0;
    for (let weight = 1; this.at < this.bytes.length; weight *= 128) {
      const byte = this.bytes[this.at++];
      number += (byte & 127) * weight;
      if (byte < 128) break;
    }
    return number;
  }

  flag() {
    return this.next() === 1;
  }

  signed() {
    const number = this.next();
    return number & 1 ? -(number + 1) / 2 : number / 2;
  }

  hundredths() {
    return this.signed() / 100;
  }

  thousandths() {
    return this.signed() / 1000;
  }

  /** x, y and height. */
  point() {
    return [this.thousandths(), this.thousandths(), this.thousandths()];
  }

  /** @template T @param {() => T} item */
  list(item) {
    return Array.from({ length: this.next() }, item);
  }
}

/** Reads only what the timeline needs. @param {Scene} scene @param {Uint8Array} bytes @returns {Packed} */
export function skim(scene, bytes) {
  const numbers = new Numbers(bytes);
  return { scene, bytes, step: numbers.next(), isRunning: numbers.flag(), population: numbers.next() };
}

/** @param {Packed} packed @returns {Frame} */
export function unpack({ scene, bytes, step, population }) {
  const numbers = new Numbers(bytes);
  for (let skimmed = 0; skimmed < 3; skimmed++) numbers.next();
  const closed = new Set(numbers.list(() => numbers.next()));
  const poses = new Map(
    numbers.list(() => {
      const index = numbers.next();
      return /** @type {const} */ ([index, readPose(numbers, scene.objects[index])]);
    }),
  );
  const looks = numbers.list(() => readLook(numbers, scene));
  const count = numbers.next();
  const hasHeights = numbers.flag();
  const [heights, speeds, phases] = [0, 1, 2].map(() => new Float32Array(count));
  const [ids, xs, ys] = [0, 1, 2].map(() => new Float64Array(count));
  const [headings, lookOf] = [new Uint8Array(count), new Uint32Array(count)];
  for (let row = 0, id = 0, x = 0, y = 0, height = 0; row < count; row++) {
    ids[row] = id += numbers.next();
    xs[row] = (x += numbers.signed()) / 100;
    ys[row] = (y += numbers.signed()) / 100;
    if (hasHeights) heights[row] = (height += numbers.signed()) / 100;
    headings[row] = numbers.next();
    speeds[row] = numbers.signed() / 16;
    if (speeds[row] !== 0) phases[row] = numbers.next() / 128;
    lookOf[row] = numbers.next();
    looks[lookOf[row]].count++;
  }
  const gestures = new Map(
    numbers.list(() => /** @type {const} */ ([numbers.next(), readGesture(numbers, step * scene.dt)])),
  );
  const lights = scene.streets ? numbers.list(() => numbers.next()) : [];
  const sections = scene.streets ? readSections(numbers, looks) : [];
  return {
    scene,
    step,
    lights,
    sections,
    population,
    closed,
    poses,
    looks,
    ids,
    xs,
    ys,
    heights,
    headings,
    speeds,
    phases,
    gestures,
    lookOf,
  };
}

/** It counts each vehicle in its look. @param {Numbers} numbers @param {Look[]} looks @returns {Section[]} */
function readSections(numbers, looks) {
  let id = 0;
  return numbers.list(() => {
    const [skipped, kind, look] = [numbers.next(), numbers.next(), numbers.next()];
    const angle = (numbers.signed() * 2 * Math.PI) / 4096;
    const [x, y, height, slope, speed, length, width] = Array.from({ length: 7 }, () => numbers.hundredths());
    if (skipped > 0) looks[look].count++;
    return { id: (id += skipped), kind, look, angle, x, y, height, slope, speed, length, width };
  });
}

/** @param {Numbers} numbers @param {number} time @returns {Gesture} */
function readGesture(numbers, time) {
  const [start, length] = [time - numbers.hundredths(), numbers.hundredths()];
  const gaze = numbers.flag() ? upright(numbers.point()) : null;
  return { start, length, gaze, hands: [readHand(numbers, time), readHand(numbers, time)] };
}

/** @param {Numbers} numbers @param {number} time @returns {Hand} */
function readHand(numbers, time) {
  const target = /** @type {const} */ ([null, "point", "mouth", "ahead"])[numbers.next()];
  const reach = target && {
    target,
    grip: numbers.next(),
    start: time - numbers.hundredths(),
    length: numbers.hundredths(),
    point: target === "point" ? upright(numbers.point()) : [0, 0, 0],
  };
  return { reach, holds: numbers.flag() ? { object: numbers.next(), part: numbers.next() } : null };
}

/** @param {Numbers} numbers @param {SmartObject} object @returns {Pose} */
function readPose(numbers, object) {
  return {
    travelled: numbers.point(),
    isOpen: object.footprints.map(() => numbers.flag()),
    parts: object.parts.map(() => ({
      isHidden: numbers.flag(),
      move: numbers.point(),
      turn: [...numbers.point(), 1 + numbers.thousandths()],
    })),
    shapes: Array.from({ length: object.shapes }, () => numbers.thousandths()),
    readings: readReadings(numbers),
  };
}

/** @param {Numbers} numbers */
function readReadings(numbers) {
  /** @type {Map<number, number>} */
  const readings = new Map();
  for (let number = numbers.next(); number > 0; number = numbers.next())
    readings.set(number - 1, numbers.hundredths());
  return readings;
}

/** @param {Numbers} numbers @param {Scene} scene @returns {Look} */
function readLook(numbers, scene) {
  const [floor, radius] = [numbers.next(), numbers.hundredths()];
  const group = numbers.flag()
    ? {
        family: scene.groups[numbers.next() - 1] ?? "LONER",
        ordinal: numbers.next(),
        emotion: numbers.next(),
      }
    : null;
  /** @type {Activity[]} */
  const activities = [];
  for (let level = numbers.next(); level > 0; level = numbers.next()) {
    const [child, machine, state] = [numbers.next(), numbers.next(), numbers.next() - 1];
    activities.push({ depth: level - 1, child, machine, state, isSuspended: numbers.flag() });
  }
  const [figure, mood, posture, action] = [
    numbers.next(),
    numbers.hundredths(),
    numbers.next() - 1,
    numbers.next() - 1,
  ];
  return { floor, radius, group, activities, figure, mood, posture, action, count: 0 };
}

/** The first index below `length` that passes, where all later ones do.
 * @param {number} length @param {(index: number) => boolean} passes */
export function bisect(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Or -1. @param {Frame} frame @param {number} id */
export function rowOf({ ids }, id) {
  const row = bisect(ids.length, (index) => ids[index] >= id);
  return ids[row] === id ? row : -1;
}
