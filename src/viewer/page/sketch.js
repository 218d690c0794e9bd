// What is being drawn with the pointer, before it is an edit: a box, a polygon, or an object's position and heading.

import { control } from "./dom.js";
import { TAP_SLACK } from "./gestures.js";
import { cornerNear, snap } from "./snapping.js";
/** @import {Camera} from "./camera.js" */
/** @import {Point} from "./types.js" */

/** A dragged heading is a multiple of this many degrees. */
const HEADING_STEP = 15;

export class Sketch {
  /** What the pointer draws. @type {"shape" | "pose" | null} */
  mode = null;
  /** The plan's, to snap to. @type {Point[]} */
  planCorners = [];
  /** Two make a box, and more a polygon. A pose has one. @type {Point[]} */
  corners = [];
  /** Whether it needs no more corners. */
  isComplete = false;
  /** Where a click would put a corner. @type {Point | null} */
  pointer = null;
  /** The press that is under way: where it began, and which corner it holds, or -1.
   * @type {{pixel: Point, point: Point, held: number, isDrag: boolean} | null} */
  #press = null;

  /** @param {HTMLElement} surface @param {Camera} camera @param {() => void} changed
   * @param {() => void} completed Called when the pointer lets go of a complete sketch. */
  constructor(surface, camera, changed, completed) {
    this.camera = camera;
    this.changed = changed;
    /** @param {"pointerdown" | "pointermove" | "pointerup" | "pointerleave" | "pointercancel"} type
     * @param {(event: PointerEvent) => void} act */
    const on = (type, act) =>
      surface.addEventListener(type, (event) => {
        if (!this.mode) return;
        act(event);
        changed();
      });
    on("pointerdown", (event) => this.#begin(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", () => this.#end() && completed());
    on("pointerleave", () => (this.pointer = null));
    on("pointercancel", () => (this.#press = null));
  }

  /** Of a pose, in degrees anticlockwise from east. */
  get heading() {
    return control("draft-heading").valueAsNumber || 0;
  }

  /** A unit vector, to four decimals. @returns {Point} */
  get orientation() {
    const [x, y] = [Math.cos, Math.sin].map((part) => +part((this.heading * Math.PI) / 180).toFixed(4));
    return [x, y];
  }

  get isPressed() {
    return this.#press !== null;
  }

  clear() {
    [this.corners, this.isComplete, this.#press] = [[], false, null];
  }

  /** Ends a shape at the corners that it has. Gives whether there were enough. */
  close() {
    return (this.isComplete ||= this.corners.length >= 2);
  }

  /** A complete shape is open to more corners again. */
  removeCorner() {
    this.corners.pop();
    [this.isComplete, this.#press] = [false, null];
    this.changed();
  }

  /** @param {PointerEvent} event */
  #pointOf({ offsetX, offsetY }) {
    return this.camera.pointAt(offsetX * this.camera.ratio, offsetY * this.camera.ratio);
  }

  /** @param {PointerEvent} event */
  #begin(event) {
    // Another button pans, and a second finger pinches.
    this.#press = null;
    if (event.button !== 0 || !event.isPrimary) return;
    const point = snap(this.camera, this.planCorners, this.#pointOf(event), event.altKey);
    const held = this.mode === "shape" ? cornerNear(this.camera, this.corners, this.#pointOf(event)) : -1;
    this.#press = { pixel: [event.offsetX, event.offsetY], point, held, isDrag: false };
    if (this.mode === "pose") [this.corners, this.isComplete] = [[point], true];
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [press, point] = [this.#press, this.#pointOf(event)];
    this.pointer = snap(this.camera, this.planCorners, point, event.altKey);
    if (!press) return;
    press.isDrag ||= Math.hypot(event.offsetX - press.pixel[0], event.offsetY - press.pixel[1]) >= TAP_SLACK;
    if (!press.isDrag) return;
    if (this.mode === "pose") {
      const degrees = (Math.atan2(point[1] - press.point[1], point[0] - press.point[0]) * 180) / Math.PI;
      const step = event.altKey ? 1 : HEADING_STEP;
      control("draft-heading").valueAsNumber = (Math.round(degrees / step) * step + 360) % 360;
      return;
    }
    if (press.held < 0) {
      // A drag makes a box. In an open polygon it places the next corner, so a slip of the hand loses nothing.
      if (this.corners.length === 0) [this.corners, this.isComplete] = [[press.point], true];
      else if (this.isComplete) return;
      press.held = this.corners.length;
    }
    this.corners[press.held] = this.pointer;
  }

  /** Gives whether a press has ended on a complete sketch. */
  #end() {
    const press = this.#press;
    this.#press = null;
    if (press && !press.isDrag && !this.isComplete) {
      if (press.held < 0) this.corners.push(press.point);
      else if (press.held === 0 || press.held === this.corners.length - 1) this.close();
    }
    return press !== null && this.isComplete;
  }
}
