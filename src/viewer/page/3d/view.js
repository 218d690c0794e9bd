// The 3D view: its controls, and where its camera goes. Nothing is made for it until it is first shown.

import { boundsOf } from "../camera.js";
import { Watch, control, element, setText } from "../dom.js";
import { place, plus, rotate, toward, wrapped, UP, about } from "./algebra.js";
import { Lens } from "./lens.js";
import { Renderer } from "./renderer.js";
import { findVehicle, pickVehicle } from "./traffic.js";
/** @import {Inspector} from "../inspector.js" */
/** @import {Legend} from "../legend.js" */
/** @import {Frame, Moment, Point} from "../types.js" */

/** The camera follows somebody from this many metres, and turns after them with this lag in seconds. */
const FOLLOWING_DISTANCE = 4.5;
const FOLLOWING_LAG = 1.2;
/** With the floors above hidden, whoever is this many metres above the chosen floor is hidden too. */
const HEADROOM = 1.5;

export class View {
  lens = new Lens();
  canvas = /** @type {HTMLCanvasElement} */ (element("solid"));
  /** @type {Renderer | null} */
  #renderer = null;
  /** @type {Moment | null} */
  #moment = null;
  /** Until the camera is moved by hand, it keeps everything in the picture. @type {Watch | null} */
  #fitting = new Watch();
  /** The heading that the camera has turned with, and when. @type {{yaw: number, time: number} | null} */
  #following = null;

  /** @param {Legend} legend @param {Inspector} inspector @param {(frame: Frame) => Point[]} landmarks @param {() => void} changed */
  constructor(legend, inspector, landmarks, changed) {
    this.legend = legend;
    this.inspector = inspector;
    this.landmarks = landmarks;
    this.changed = changed;
    this.lens.watch(
      this.canvas,
      (isPan) => this.moved(isPan),
      (pixel) => {
        const [moment, { lens }] = [this.#moment, this];
        if (moment && this.#renderer)
          inspector.choose(
            this.#renderer.crowd.pick(moment.frame, lens, pixel) || pickVehicle(moment, lens, pixel),
          );
      },
    );
    this.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = null;
      changed();
    });
  }

  /** @param {boolean} isPan */
  moved(isPan) {
    this.#fitting = null;
    if (isPan) control("camera-orbit").checked = true;
    this.changed();
  }

  fit() {
    this.#fitting = new Watch();
    control("camera-orbit").checked = true;
  }

  /** Shows the plan, this view or both, as the controls say. Gives whether this one is shown. */
  arrange() {
    if (!control("view-plan").checked && !this.#renderer) this.#start();
    const [isPlan, isSolid] = [!control("view-solid").checked, !control("view-plan").checked];
    element("plan").hidden = !isPlan;
    this.canvas.hidden = element("solid-section").hidden = !isSolid;
    return isSolid;
  }

  #start() {
    try {
      const gl = this.canvas.getContext("webgl2", { alpha: false });
      if (!gl) throw new Error("this browser has no WebGL 2, or has it switched off");
      this.#renderer = new Renderer(gl, this.changed);
    } catch (error) {
      control("view-plan").checked = true;
      setText(element("notice"), `There is no 3D view: ${/** @type {Error} */ (error).message}.`);
      element("notice").hidden = false;
    }
  }

  resize() {
    const ratio = Math.min(devicePixelRatio, 2);
    // Video wants even sides.
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map(
      (side) => 2 * Math.max(1, Math.round((side * ratio) / 2)),
    );
    if (width === this.lens.width && height === this.lens.height) return;
    for (const sized of [this.lens, this.canvas]) Object.assign(sized, { width, height });
  }

  /** @param {Moment} moment */
  draw(moment) {
    const [renderer, { frame }] = [this.#renderer, moment];
    if (!renderer || renderer.gl.isContextLost()) return;
    this.#moment = moment;
    renderer.stage(frame.scene);
    renderer.crowd.locate(moment);
    if (this.#fitting?.changed(this.lens.width, this.lens.height)) this.#fitLens(frame);
    const eyes = this.#aim(moment, renderer);
    this.lens.settle(eyes);
    renderer.draw(moment, this.lens, {
      ceiling: control("floors-above").checked
        ? Infinity
        : frame.scene.floors[this.legend.floor].height + HEADROOM,
      tints: control("tinted").checked
        ? this.legend.coloursOf(frame).map((colour) => colour.pixel)
        : frame.looks.map(() => -1),
      hidden: eyes ? this.inspector.id : 0,
      hasLowWalls: control("low-walls").checked && !eyes,
    });
  }

  /** @param {Frame} frame */
  #fitLens(frame) {
    const [left, bottom, right, top] = boundsOf(this.landmarks(frame));
    const [{ origin }, heights] = [frame.scene.set, frame.scene.floors.map((floor) => floor.height)];
    const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
    if (left > right) return;
    const middle = [(left + right) / 2 - origin[0], (lowest + highest) / 2, origin[1] - (bottom + top) / 2];
    this.lens.fit(middle, right - left, top - bottom + highest - lowest);
  }

  /** Moves the camera with the chosen person or vehicle. Gives their eyes, if it looks through them.
   * @param {Moment} moment @param {Renderer} renderer */
  #aim(moment, { crowd, troupes }) {
    const [{ frame, next, share }, id] = [moment, control("camera-orbit").checked ? 0 : this.inspector.id];
    const person = id ? crowd.find(frame, id) : null;
    const vehicle = id && !person ? findVehicle(moment, id) : null;
    const chosen = person ?? vehicle;
    element("camera-hint").hidden = control("camera-orbit").checked || chosen !== null;
    if (!chosen) return (this.#following = null);
    const [{ lens }, time] = [this, (frame.step + (next.step - frame.step) * share) * frame.scene.dt];
    if (!this.#following) {
      Object.assign(lens, {
        yaw: chosen.yaw + Math.PI,
        pitch: 0.25,
        distance: FOLLOWING_DISTANCE + 2 * (vehicle?.length ?? 0),
      });
      [this.#following, this.#fitting] = [{ yaw: chosen.yaw, time }, null];
    }
    const seconds = Math.abs(time - this.#following.time);
    const turn = wrapped(chosen.yaw - this.#following.yaw) / (1 + FOLLOWING_LAG / seconds);
    this.#following = { yaw: this.#following.yaw + turn, time };
    lens.yaw += turn;
    lens.target = plus(chosen.at, UP);
    if (control("camera-follow").checked) return null;
    if (!person) {
      const forward = rotate(about(UP, chosen.yaw), [0, 0, 1]);
      return { eye: plus(plus(chosen.at, UP, 1.5), forward, (vehicle?.length ?? 0) / 2 + 0.1), forward };
    }

    const actor = crowd.actors.get(this.inspector.id);
    const { figure } = troupes[person.look.figure];
    const { head } = figure.data;
    // The head is as it was in the last picture. Half of its sway is left out.
    const skull = head && actor ? actor.pose.joint(head.joint) : null;
    const [turned, scale] = [
      about(UP, actor?.yaw ?? person.yaw),
      figure.scaleOf(this.inspector.id, person.look.radius),
    ];
    const own = head && skull ? place(skull, head.eyes) : [0, 1.6, 0.1];
    const forward = rotate(turned, skull ? rotate(skull.turn, [0, 0, 1]) : [0, 0, 1]);
    return { eye: plus(person.at, rotate(turned, toward(own, [0, own[1], own[2]], 0.5)), scale), forward };
  }
}
