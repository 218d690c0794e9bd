// Starts the page, and draws it whenever something has changed.

import { Studio } from "./3d/studio.js";
import { View } from "./3d/view.js";
import { Colours } from "./colours.js";
import { Commands } from "./commands.js";
import { Watch, control, element, setText } from "./dom.js";
import { rowOf } from "./frame.js";
import { watchGestures, watchKeys } from "./gestures.js";
import { isSeenFrom, landmarksOf } from "./ground.js";
import { HeatScale } from "./heat.js";
import { Inspector } from "./inspector.js";
import { Legend } from "./legend.js";
import { Link } from "./link.js";
import { Picture } from "./picture.js";
import { Reel } from "./reel.js";
import { loadReplay } from "./replay.js";
import { Timeline } from "./timeline.js";
import { Tools } from "./tools.js";
import { sectionsAt } from "./vehicles.js";
/** @import {Frame, Moment, Point} from "./types.js" */

class Page {
  reel = new Reel();
  picture = new Picture();
  colours = new Colours();
  #isDue = false;
  redraw = () => {
    if (!this.#isDue) requestAnimationFrame(() => this.#draw());
    this.#isDue = true;
  };
  timeline = new Timeline(this.reel, this.redraw);
  legend = new Legend(this.colours, this.redraw);
  inspector = new Inspector(this.colours, this.redraw);
  heatScale = new HeatScale(this.picture, this.redraw);
  view = new View(this.legend, this.inspector, (frame) => this.#landmarks(frame), this.redraw);
  studio = new Studio(this.view, this.reel, () => this.timeline.step, this.redraw);
  /** @type {Commands | null} */
  commands = null;
  /** @type {Tools | null} */
  tools = null;
  /** @type {Link | null} */
  link = null;
  /** As last drawn. @type {Moment | null} */
  #moment = null;
  /** Until the camera is moved by hand, it keeps everything in the picture. */
  #fitting = { isOn: true, watch: new Watch() };
  #whereChosen = new Watch();
  /** The id of the agent that the picture has been moved away from by hand, and no longer follows. */
  #forsaken = 0;

  start() {
    const { timeline, reel } = this;
    const description = loadReplay(reel);
    if (description) {
      setText(element("status"), description);
      timeline.go(matchMedia("(prefers-reduced-motion)").matches ? "still" : "playing", reel.first);
    } else {
      const arrived = (/** @type {boolean} */ isRunning) => {
        timeline.noteFrame(isRunning);
        this.redraw();
      };
      this.link = new Link(reel, arrived, this.redraw);
      this.commands = new Commands(this.link, timeline);
      this.tools = new Tools(this.link, timeline, this.picture.camera, this.inspector, this.redraw);
      timeline.go("following", 0);
    }
    if (location.hash === "#3d") control("view-solid").checked = true;
    this.#watchInput();
  }

  #watchInput() {
    const [{ camera }, { timeline, inspector, tools, view }] = [this.picture, this];
    const moved = (/** @type {boolean} */ isPan) => {
      if (isPan) this.#forsaken = inspector.id;
      this.#fitting.isOn = false;
      this.redraw();
    };
    const fit = () => {
      this.#fitting = { isOn: true, watch: new Watch() };
      view.fit();
      this.redraw();
    };
    const zoom = (/** @type {number} */ factor) => () => {
      if (element("plan").hidden) {
        view.lens.zoom(factor);
        return view.moved(false);
      }
      camera.zoom(factor, camera.width / 2, camera.height / 2);
      moved(false);
    };
    const pan = (/** @type {number} */ right, /** @type {number} */ up) => () => {
      if (element("plan").hidden) {
        view.lens.pan((-right * view.lens.height) / 8, (up * view.lens.height) / 8);
        return view.moved(true);
      }
      const stride = Math.min(camera.width, camera.height) / 8;
      camera.pan(-right * stride, up * stride);
      moved(true);
    };
    const [west, east, north, south] = [pan(-1, 0), pan(1, 0), pan(0, 1), pan(0, -1)];
    const tapped = (/** @type {Point} */ point) => {
      if (!this.#moment) return;
      const picked = this.picture.pick(this.#moment, this.legend.floor, point);
      if (tools?.tool === "send") tools.route.pick(this.#moment.frame, this.legend.floor, point, picked);
      else inspector.choose(picked);
      this.#forsaken = 0;
      this.redraw();
    };
    watchGestures(element("labels"), camera, moved, tapped, () => tools?.isSketching ?? false);
    watchKeys({
      " ": () => timeline.toggle(),
      ArrowLeft: () => timeline.skip(-1),
      ArrowRight: () => timeline.skip(1),
      ...{ a: west, d: east, w: north, s: south },
      ...{
        "Shift+ArrowLeft": west,
        "Shift+ArrowRight": east,
        "Shift+ArrowUp": north,
        "Shift+ArrowDown": south,
      },
      Escape: () => (tools?.tool ? tools.cancel() : inspector.choose(0)),
      ...(tools && { Enter: () => tools.confirm(), Backspace: () => tools.sketch.removeCorner() }),
      f: fit,
      v: () => {
        const views = ["plan", "solid", "both"].map((name) => control(`view-${name}`));
        views[(views.findIndex((it) => it.checked) + 1) % views.length].checked = true;
        this.redraw();
      },
      "+": zoom(1.5),
      "-": zoom(1 / 1.5),
    });
    element("fit").onclick = fit;
    element("notice").onclick = () => (element("notice").hidden = true);

    addEventListener("input", this.redraw);
    new ResizeObserver(this.redraw).observe(element("stage"));
  }

  #draw() {
    const { reel, timeline, link, picture, legend, inspector } = this;
    this.#isDue = false;
    timeline.isLive = link?.state === "open" && !link.status.isOver;
    if (reel.frames.length > 0 && timeline.advance()) this.redraw();
    this.commands?.show();
    if (reel.frames.length === 0 || this.studio.isFilming) return;
    const isSolid = this.view.arrange();
    const isPlan = !element("plan").hidden;
    if (isPlan) picture.resize();
    const moment = reel.moment(timeline.step);
    const { frame } = moment;
    if (frame.scene !== this.#moment?.frame.scene) this.#introduce(frame);
    this.#moment = moment;
    const { camera } = picture;
    if (this.#fitting.isOn && this.#fitting.watch.changed(camera.width, camera.height))
      camera.fit(this.#landmarks(frame));

    const row = rowOf(frame, inspector.id);
    const level = frame.looks[frame.lookOf[row]]?.floor ?? -1;
    this.#followUpstairs(frame, level);
    const isInSight = row >= 0 && isSeenFrom(frame.scene, level, legend.floor);
    if (isInSight && inspector.id !== this.#forsaken) this.#follow([moment.xs[row], moment.ys[row]]);
    const vehicle = row < 0 && inspector.id ? sectionsAt(moment).find(({ id }) => id === inspector.id) : null;
    if (vehicle && inspector.id !== this.#forsaken) this.#follow([vehicle.x, vehicle.y]);
    const colours = legend.show(frame);
    if (isPlan) picture.draw(reel, moment, legend.floor, colours, isInSight ? row : -1, inspector);
    if (isSolid) {
      this.view.resize();
      this.view.draw(moment);
    }
    this.tools?.show(moment, legend.floor);
    timeline.show(moment);
    inspector.show(frame, row);
    const isPresent = link?.state === "open" && (timeline.mode === "following" || frame.step === reel.last);
    inspector.explain(isPresent && (row >= 0 || vehicle) ? link : null, frame);
    this.heatScale.show();
  }

  /** A picture that fits everything in moves only for one who would leave it. @param {Point} point */
  #follow(point) {
    const { camera } = this.picture;
    this.#fitting.isOn &&= camera.sees(...point, 0);
    if (!this.#fitting.isOn) camera.keepInSight(point);
  }

  /** @param {Frame} frame */
  #introduce({ scene, looks }) {
    document.title = scene.title ? `${scene.title} · crowdc` : "crowdc";
    setText(element("title"), scene.title);
    const hasStates =
      looks.length > 0 ? looks.some((look) => look.activities.length > 0) : scene.machines.length > 0;
    if (!this.#moment && !hasStates) control("by-group").checked = true;
  }

  /** On an open plane only the agents tell how large the world is, so some other frames count too.
   * @param {Frame} frame */
  #landmarks(frame) {
    const { reel } = this;
    const isOpen = frame.scene.floors.some((floor) => floor.walkable.length === 0);
    const shares = isOpen ? [0, 0.25, 0.5, 0.75, 1] : [];
    const others = shares.map((share) => reel.frame(Math.round(share * (reel.frames.length - 1))));
    return [frame, ...others].flatMap(landmarksOf);
  }

  /** Shows the floor of the chosen agent when that changes. @param {Frame} frame @param {number} level Or -1. */
  #followUpstairs({ scene }, level) {
    if (!this.#whereChosen.changed(this.inspector.id, level) || level < 0) return;
    if (isSeenFrom(scene, level, this.legend.floor)) return;
    this.legend.floor = scene.stairs[level - scene.floors.length]?.floors[0] ?? level;
  }
}

new Page().start();
