// Starts the page, and draws it whenever something has changed.

import { Colours } from "./colours.js";
import { showCommands, watchCommands } from "./commands.js";
import { Density } from "./density.js";
import { Watch, control, element, setText } from "./dom.js";
import { rowOf } from "./frame.js";
import { watchGestures, watchKeys } from "./gestures.js";
import { isSeenFrom, landmarksOf } from "./ground.js";
import { Inspector } from "./inspector.js";
import { Legend } from "./legend.js";
import { Link } from "./link.js";
import { Picture } from "./picture.js";
import { Reel } from "./reel.js";
import { loadReplay } from "./replay.js";
import { Timeline } from "./timeline.js";
/** @import {Frame, Moment} from "./types.js" */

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
  /** @type {Link | null} */
  link = null;
  /** As last drawn. @type {Moment | null} */
  #moment = null;
  /** Until the camera is moved by hand, it keeps everything in the picture. */
  #fitting = { isOn: true, watch: new Watch() };
  #whereChosen = new Watch();

  start() {
    const { timeline, reel } = this;
    const description = loadReplay(reel);
    if (description) {
      setText(element("status"), description);
      timeline.go(matchMedia("(prefers-reduced-motion)").matches ? "still" : "playing", reel.first);
    } else {
      const arrived = (/** @type {boolean} */ isRunning) => {
        timeline.noteFrame(isRunning);
        noteFrame(isRunning);
        this.redraw();
      };
      this.link = new Link(reel, arrived, this.redraw);
      const noteFrame = watchCommands(this.link, timeline);
      timeline.go("following", 0);
    }
    this.#watchInput();
  }

  #watchInput() {
    const [{ camera }, { timeline, inspector }] = [this.picture, this];
    const moved = () => {
      this.#fitting.isOn = false;
      this.redraw();
    };
    const fit = () => {
      this.#fitting = { isOn: true, watch: new Watch() };
      this.redraw();
    };
    const zoom = (/** @type {number} */ factor) => () => {
      camera.zoom(factor, camera.width / 2, camera.height / 2);
      moved();
    };
    watchGestures(element("labels"), camera, moved, (point) => {
      if (this.#moment) inspector.id = this.picture.pick(this.#moment, point);
    });
    watchKeys({
      " ": () => timeline.toggle(),
      ArrowLeft: () => timeline.skip(-1),
      ArrowRight: () => timeline.skip(1),
      Escape: () => (inspector.id = 0),
      f: fit,
      "+": zoom(1.5),
      "-": zoom(1 / 1.5),
    });
    element("fit").onclick = fit;
    /** @type {HTMLElement} */ (element("density-scale").firstElementChild).style.background =
      Density.gradient;
    addEventListener("input", this.redraw);
    new ResizeObserver(this.redraw).observe(element("stage"));
  }

  #draw() {
    const { reel, timeline, link, picture, legend, inspector } = this;
    this.#isDue = false;
    timeline.isLive = link?.state === "open";
    if (reel.frames.length > 0 && timeline.advance()) this.redraw();
    if (link) showCommands(link, timeline);
    if (reel.frames.length === 0) return;
    picture.resize();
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
    const colours = legend.show(frame);
    picture.draw(reel, moment, legend.floor, colours, isInSight ? row : -1);
    timeline.show(frame);
    inspector.show(frame, row);
    inspector.explain(timeline.isLive && timeline.mode === "following" && row >= 0 ? link : null, frame);
    element("density-scale").hidden = !control("density").checked;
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
