// The drawing tools: their buttons, the form of the edit that is being made, and the shell's answer to it.

import { Watch, control, element, penOf, setOptions, setText } from "./dom.js";
import { KeptLines } from "./lines.js";
import { drawRoute, drawSketch } from "./preview.js";
import { Route } from "./route.js";
import { Sketch } from "./sketch.js";
import { cornersOf } from "./snapping.js";
/** @import {Camera} from "./camera.js" */
/** @import {Inspector} from "./inspector.js" */
/** @import {Link} from "./link.js" */
/** @import {Timeline} from "./timeline.js" */
/** @import {Drawing, Moment, Scene} from "./types.js" */

/** @typedef {Drawing["kind"]} Tool */

const SHAPE_HINTS = [
  "Drag a box, or click each corner of a polygon.",
  "Click the first corner or press Enter to finish. Backspace removes a corner.",
  "Drag a corner to adjust it. Enter adds it, and Esc discards it.",
];

/** The hints are for before, during and after the drawing.
 * @type {Record<Tool, {mode: Sketch["mode"], colour: string, hints: string[]}>} */
const TOOLS = {
  place: { mode: "shape", colour: "#6cb8ff", hints: SHAPE_HINTS },
  obstacle: { mode: "shape", colour: "#c9d4e8", hints: SHAPE_HINTS },
  object: {
    mode: "pose",
    colour: "#f0c674",
    hints: [
      "Click where it stands, or drag from there to turn it.",
      "",
      "Enter adds it, and Esc discards it.",
    ],
  },
  send: {
    mode: null,
    colour: "#4fdc7c",
    hints: ["Click a member of the group.", "Click the place to send it to.", "Enter sends the group."],
  },
};
const TOOL_NAMES = /** @type {Tool[]} */ (Object.keys(TOOLS));

export class Tools {
  /** @type {Tool | null} */
  tool = null;
  /** The one on show. */
  #floor = 0;
  #isWaiting = false;
  /** Whether the name in the field is the author's, and no proposal. */
  #isNamed = false;
  #offered = new Watch();
  #proposed = new Watch();
  #painted = new Watch();

  /** @param {Link} link @param {Timeline} timeline @param {Camera} camera @param {Inspector} inspector
   * @param {() => void} changed */
  constructor(link, timeline, camera, inspector, changed) {
    this.link = link;
    this.timeline = timeline;
    this.camera = camera;
    this.changed = changed;
    this.sketch = new Sketch(element("labels"), camera, changed, () => this.#focusName());
    this.route = new Route(camera);
    this.lines = new KeptLines(link);
    for (const tool of TOOL_NAMES) {
      element(`tool-${tool}`).onclick = () => {
        // The view would follow a selected agent from under the pointer.
        inspector.choose(0);
        this.#take(this.tool === tool ? null : tool);
      };
    }
    element("draft-name").oninput = () => (this.#isNamed = true);
    element("draft-type").onchange = () => (control("draft-settings").value = "");
    element("draft-cancel").onclick = () => this.cancel();
    element("draft").onsubmit = (event) => {
      event.preventDefault();
      this.#add();
    };
    element("draft").onkeydown = (event) => {
      const isInList = event.target instanceof HTMLSelectElement;
      if (event.key === "Escape") this.cancel();
      else if (event.key === "Enter" && isInList) this.confirm();
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
  }

  get isSketching() {
    return this.sketch.mode !== null;
  }

  /** Discards the drawing. With none, it puts the tool away. */
  cancel() {
    if (this.#stage === 0) this.#take(null);
    else this.#discard();
  }

  /** Finishes an open polygon, or else adds what is drawn. */
  confirm() {
    if (this.#stage === 2) this.#add();
    else if (this.sketch.close()) this.#focusName();
    this.changed();
  }

  /** 0 before the drawing, 1 during it, and 2 when it can be added. */
  get #stage() {
    const { sketch, route } = this;
    if (this.tool === "send") return route.group ? (route.place ? 2 : 1) : 0;
    return sketch.isComplete ? 2 : Math.min(sketch.corners.length, 1);
  }

  /** A shape survives the change between a place and an obstacle. @param {Tool | null} tool */
  #take(tool) {
    const mode = tool && TOOLS[tool].mode;
    if (mode !== "shape" || this.sketch.mode !== "shape") this.#discard();
    [this.tool, this.sketch.mode, this.sketch.pointer] = [tool, mode, null];
    this.changed();
  }

  #discard() {
    this.sketch.clear();
    this.route.clear();
    this.#isNamed = false;
    this.#remark("", false);
    // The keys go back to the view.
    control("draft-name").blur();
    this.changed();
  }

  #focusName() {
    if (this.tool === "obstacle") return;
    control("draft-name").focus();
    control("draft-name").select();
  }

  /** @param {string} text @param {boolean} isRefusal */
  #remark(text, isRefusal) {
    setText(element("remarks"), text);
    element("remarks").hidden = !text;
    element("remarks").classList.toggle("alarming", isRefusal);
  }

  /** @param {Tool} kind @returns {Drawing} */
  #drawing(kind) {
    const [{ corners, orientation }, { group, place }, floor] = [this.sketch, this.route, this.#floor];
    const [name, typeName] = [control("draft-name").value.trim(), control("draft-type").value];
    if (kind === "send") return { kind, group, place, leaves: control("draft-then").value === "leave" };
    const settings = control("draft-settings").value;
    if (kind === "object")
      return { kind, name, typeName, floor, position: corners[0], orientation, settings };
    return kind === "place" ? { kind, name, floor, corners } : { kind, floor, corners };
  }

  /** A drawing that is refused stays as it is. */
  async #add() {
    if (!this.tool || this.#stage < 2 || this.#isWaiting) return;
    this.#isWaiting = true;
    this.changed();
    const { ok, notes } = await this.link.draw(this.#drawing(this.tool));
    this.#isWaiting = false;
    if (ok) {
      this.#discard();
      this.timeline.go("following", this.timeline.reel.last);
    }
    this.#remark(ok ? notes : `Refused: ${notes}`, !ok);
    this.changed();
  }

  /** @param {Moment} moment @param {number} floor */
  show(moment, floor) {
    const { state, status } = this.link;
    const palette = state === "open" && !status.isOver ? status.palette : null;
    if (!palette && this.tool) this.#take(null);
    element("draw-section").hidden = !palette;
    element("draft").hidden = !this.tool;
    element("stage").classList.toggle("drawing", this.tool !== null);
    for (const name of TOOL_NAMES) element(`tool-${name}`).ariaPressed = String(name === this.tool);
    this.lines.show();
    this.#floor = floor;
    if (palette && this.tool) {
      // An edit is made to the present, whichever step is shown.
      const { scene } = this.timeline.reel.frames.at(-1) ?? moment.frame;
      if (this.#offered.changed(scene, floor, palette)) {
        this.sketch.planCorners = cornersOf(scene, floor);
        this.route.offer(scene);
        setOptions("draft-type", palette.objectTypes);
      }
      this.#proposeName(scene, this.tool === "object" ? control("draft-type").value : "place");
      this.#showForm(this.tool);
    }
    this.#paint(moment, floor);
  }

  /** The lines count too, because after a rewind the scene lacks what was drawn later.
   * @param {Scene} scene @param {string} stem */
  #proposeName(scene, stem) {
    if (!this.#proposed.changed(scene, stem, this.lines.text, this.#isNamed) || this.#isNamed) return;
    const names = [...scene.places, ...scene.objects].map(({ name }) => name);
    const taken = new Set([...names, ...this.lines.text.split(/\s/)].map((name) => name.toLowerCase()));
    let count = 1;
    while (taken.has(`${stem}_${count}`.toLowerCase())) count++;
    control("draft-name").value = `${stem}_${count}`;
  }

  /** @param {Tool} tool */
  #showForm(tool) {
    for (const label of element("draft").querySelectorAll("label"))
      label.hidden = !label.dataset.tools?.split(" ").includes(tool);
    setText(element("hint"), TOOLS[tool].hints[this.#stage]);
    setText(element("draft-add"), tool === "send" ? "Send" : "Add");
    control("draft-add").disabled = this.#stage < 2 || this.#isWaiting;
  }

  /** @param {Moment} moment @param {number} floor */
  #paint(moment, floor) {
    const [{ tool, camera }, pen] = [this, penOf("sketch")];
    if (this.#painted.changed(tool) || tool) pen.reset();
    if (tool === "send") drawRoute(pen, camera, this.route.ends(moment, floor), TOOLS[tool].colour);
    else if (tool) drawSketch(pen, camera, this.sketch, TOOLS[tool].colour);
  }
}
