// The choice of a group, and of the place to send it to.

import { boundsOf } from "./camera.js";
import { control, setOptions } from "./dom.js";
import { rowOf } from "./frame.js";
import { isSeenFrom } from "./ground.js";
import { cornerNear } from "./snapping.js";
/** @import {Camera} from "./camera.js" */
/** @import {Frame, Moment, Point, Scene} from "./types.js" */

export class Route {
  /** @param {Camera} camera */
  constructor(camera) {
    this.camera = camera;
  }

  /** Its name, or "". */
  get group() {
    return control("draft-group").value;
  }

  /** Its name, or "". */
  get place() {
    return control("draft-place").value;
  }

  /** @param {Scene} scene */
  offer({ groups, places }) {
    setOptions("draft-group", ["", ...groups]);
    setOptions("draft-place", ["", ...places.map((place) => place.name)]);
  }

  clear() {
    control("draft-group").value = control("draft-place").value = "";
  }

  /** A click chooses a member's group, and after that a place, even one that is full of people.
   * @param {Frame} frame @param {number} floor @param {Point} point @param {number | string} picked An agent's id, if one was hit. */
  pick(frame, floor, point, picked) {
    const row = typeof picked === "number" ? rowOf(frame, picked) : -1;
    const family = frame.looks[frame.lookOf[row]]?.group?.family;
    const place = this.#placeAt(frame.scene, floor, point);
    if (family && !(this.group && place)) control("draft-group").value = family;
    else if (place) control("draft-place").value = place.name;
  }

  /** The smallest, of those that overlap there. @param {Scene} scene @param {number} floor @param {Point} point */
  #placeAt({ places }, floor, point) {
    const hit = places.filter(
      ({ floor: own, region, position }) =>
        own === floor &&
        (region ? encloses(region, point) : position && cornerNear(this.camera, [position], point) === 0),
    );
    const sizeOf = (/** @type {Point[] | null} */ region) => {
      const [left, bottom, right, top] = boundsOf(region ?? [point]);
      return (right - left) * (top - bottom);
    };
    return hit.sort((a, b) => sizeOf(a.region) - sizeOf(b.region)).at(0);
  }

  /** Where the group's members are, and the place's corners or position, as far as a floor shows them.
   * @param {Moment} moment @param {number} floor */
  ends({ frame, xs, ys }, floor) {
    const { scene, looks, lookOf } = frame;
    const isMember = looks.map((it) => it.group?.family === this.group && isSeenFrom(scene, it.floor, floor));
    /** @type {Point[]} */
    const members = [];
    xs.forEach((x, row) => isMember[lookOf[row]] && members.push([x, ys[row]]));
    const place = scene.places.find((it) => it.name === this.place && it.floor === floor);
    return { members, goal: place?.region ?? (place?.position ? [place.position] : []) };
  }
}

/** By the even-odd rule. @param {Point[]} ring @param {Point} point */
function encloses(ring, [x, y]) {
  const crossings = ring.filter(([fromX, fromY], index) => {
    const [toX, toY] = ring[(index + 1) % ring.length];
    return fromY > y !== toY > y && x < fromX + ((toX - fromX) * (y - fromY)) / (toY - fromY);
  });
  return crossings.length % 2 === 1;
}
