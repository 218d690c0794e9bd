// The 3D view's camera, and the dragging, pinching and wheeling that move it.

import { TAP_SLACK } from "../gestures.js";
import { UP, across, clamp, inner, matrixOf, minus, plane, plus, unit } from "./algebra.js";
/** @import {Vector} from "./types.js" */

/** The tangent of half the field of view, on the picture's shorter side: from outside, and through somebody's eyes. */
const FIELDS = { outside: 0.4, eyes: 0.62 };
const RADIANS_PER_PIXEL = 0.006;

export class Lens {
  width = 1;
  height = 1;
  /** What it orbits, how far away, from which side, and how far above the level. */
  target = [0, 0, 0];
  distance = 10;
  yaw = -0.35;
  pitch = 0.6;
  // These follow from those above, by `settle`. `focal` is the pixels that a metre covers at a depth of one.
  eye = [0, 0, 0];
  forward = [0, 0, -1];
  right = [1, 0, 0];
  above = [0, 1, 0];
  focal = 1;
  toScreen = new Float32Array(16);

  /** @param {{eye: Vector, forward: Vector} | null} eyes Those to look through, in place of orbiting. */
  settle(eyes) {
    const level = Math.cos(this.pitch);
    const forward = eyes?.forward ?? [
      -Math.sin(this.yaw) * level,
      -Math.sin(this.pitch),
      -Math.cos(this.yaw) * level,
    ];
    const eye = eyes?.eye ?? plus(this.target, forward, -this.distance);
    const right = unit(across(forward, UP));
    const focal = Math.min(this.width, this.height) / 2 / (eyes ? FIELDS.eyes : FIELDS.outside);
    Object.assign(this, { eye, forward, right, above: across(right, forward), focal });
    const nearest = eyes ? 0.08 : this.distance / 20;
    this.toScreen = matrixOf([
      plane(right, eye, (2 * focal) / this.width),
      plane(this.above, eye, (2 * focal) / this.height),
      plane(forward, eye, 1, -2 * nearest),
      plane(forward, eye, 1),
    ]);
  }

  /** The pixel of a point. @param {Vector} point */
  project(point) {
    const from = minus(point, this.eye);
    const scale = this.focal / inner(from, this.forward);
    return [
      this.width / 2 + inner(from, this.right) * scale,
      this.height / 2 - inner(from, this.above) * scale,
    ];
  }

  /** Takes in a box of the ground. @param {Vector} middle @param {number} wide @param {number} deep */
  fit(middle, wide, deep) {
    const breadth = (wide * Math.min(this.width, this.height)) / this.width;
    Object.assign(this, { target: middle, yaw: -0.35, pitch: 0.6 });
    this.distance = Math.max((0.72 * Math.max(breadth, deep * 0.9)) / FIELDS.outside, 6);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance / factor, 0.6, 20000);
  }

  /** Drags the ground by so many pixels. @param {number} sideways @param {number} down */
  pan(sideways, down) {
    const metres = this.distance / this.focal;
    const onward = across(UP, this.right);
    this.target = plus(
      plus(this.target, this.right, -sideways * metres),
      onward,
      (down * metres) / Math.max(Math.sin(this.pitch), 0.3),
    );
  }

  /** @param {HTMLElement} surface @param {(isPan: boolean) => void} moved @param {(pixel: number[]) => void} tapped */
  watch(surface, moved, tapped) {
    /** @type {Map<number, number[]>} */
    const pointers = new Map();
    let travel = 0;
    const ratio = () => this.width / surface.clientWidth;
    surface.onpointerdown = (event) => {
      surface.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      travel = pointers.size > 1 || event.button !== 0 ? Infinity : 0;
    };
    surface.onpointermove = (event) => {
      const [from, to] = [pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
      if (!from) return;
      pointers.set(event.pointerId, to);
      const [sideways, down] = [to[0] - from[0], to[1] - from[1]];
      const other = [...pointers.values()].find((pixel) => pixel !== to);
      const isPan = other !== undefined || event.buttons !== 1 || event.shiftKey;
      if (other) {
        const [before, after] = [from, to].map(([x, y]) => Math.hypot(x - other[0], y - other[1]) + 1);
        this.zoom(after / before);
      }
      if (isPan) {
        this.pan((sideways * ratio()) / pointers.size, (down * ratio()) / pointers.size);
      } else {
        this.yaw -= sideways * RADIANS_PER_PIXEL;
        this.pitch = clamp(this.pitch + down * RADIANS_PER_PIXEL, -0.1, 1.55);
      }
      travel += Math.hypot(sideways, down);
      moved(isPan);
    };
    surface.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && travel < TAP_SLACK)
        tapped([event.offsetX * ratio(), event.offsetY * ratio()]);
    };
    surface.onpointercancel = (event) => pointers.delete(event.pointerId);
    surface.oncontextmenu = () => false;
    surface.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp((-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30)) / 500));
      moved(false);
    };
  }
}
