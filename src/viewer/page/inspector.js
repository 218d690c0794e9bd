// Shows one agent: its facts, its machine tree with the active states lit, and why it waits. Or it shows one object.

import { Watch, control, element, make, setText } from "./dom.js";
import { poseAt } from "./objects.js";
/** @import {Colours} from "./colours.js" */
/** @import {Link} from "./link.js" */
/** @import {Activity, Frame, Scene, Section} from "./types.js" */

/** The least time between two questions to the shell. */
const WHY_GAP_MS = 400;

export class Inspector {
  #shown = new Watch();
  #asked = new Watch();
  #isAsking = false;
  #object = "";

  /** @param {Colours} colours @param {() => void} changed */
  constructor(colours, changed) {
    this.colours = colours;
    this.changed = changed;
  }

  /** Of the chosen agent, or 0. */
  get id() {
    const id = Number(control("agent").value);
    return Number.isSafeInteger(id) && id > 0 ? id : 0;
  }

  /** The name of the chosen object, or "". */
  get object() {
    return this.id ? "" : this.#object;
  }

  /** @param {number | string} choice An agent's id, an object's name, or 0 for nothing. */
  choose(choice) {
    control("agent").value = choice && typeof choice === "number" ? String(choice) : "";
    this.#object = typeof choice === "string" ? choice : "";
    this.changed();
  }

  /** @param {Frame} frame @param {number} row Or -1. */
  show(frame, row) {
    if (!this.#shown.changed(frame, this.id, this.object)) return;
    const absent = this.id ? [["Where", "not here at this step"]] : factsOfObject(frame, this.object);
    const vehicle = frame.sections.find(({ id }) => id === this.id);
    const facts = row >= 0 ? factsOf(frame, row) : vehicle ? factsOfVehicle(frame, vehicle) : absent;
    element("facts").replaceChildren(
      ...facts.flatMap(([name, value]) => [make("dt", name), make("dd", value)]),
    );
    const left = [...(frame.looks[vehicle?.look ?? frame.lookOf[row]]?.activities ?? [])];
    element("tree").replaceChildren();
    while (left.length > 0)
      element("tree").append(this.#branch(frame.scene, left, left[0].child ? "directed" : ""));
  }

  /** Takes a machine and those below it off the front of `left`.
   * @param {Scene} scene @param {Activity[]} left @param {string} alias @returns {HTMLElement} */
  #branch(scene, left, alias) {
    const { machine, depth, state, isSuspended } = /** @type {Activity} */ (left.shift());
    const { name, states, children } = scene.machines[machine];
    const list = make("ul");
    states.forEach((text, index) => {
      const item = list.appendChild(make("li", text));
      if (index !== state) return;
      item.ariaCurrent = "true";
      item.style.background = this.colours.ofState(scene, machine, state).colour.css;
    });
    const branch = machineBox(name, alias, isSuspended ? "suspended" : "");
    branch.append(list);
    children.forEach((child, index) => {
      if (left[0]?.depth === depth + 1 && left[0].child === index) {
        branch.append(this.#branch(scene, left, child.name));
      } else {
        branch
          .appendChild(machineBox(scene.machines[child.machine].name, child.name, "not running"))
          .classList.add("idle");
      }
    });
    return branch;
  }

  /** Only the present can be asked about. @param {Link | null} link Null for any other moment. @param {Frame} frame */
  async explain(link, frame) {
    const [why, { id }] = [element("why"), this];
    why.hidden = !link || why.dataset.id !== String(id) || !why.textContent;
    if (this.#isAsking || !this.#asked.changed(link, id, frame.step, frame.scene) || !link || !id) return;
    this.#isAsking = true;
    const { output, notes } = await link.ask(`:why ${id}`);
    setText(why, (output + notes).trimEnd());
    why.dataset.id = String(id);
    this.changed();
    setTimeout(() => {
      this.#isAsking = false;
      this.changed();
    }, WHY_GAP_MS);
  }
}

/** @param {string} name @param {string} alias @param {string} remark */
function machineBox(name, alias, remark) {
  const notes = [alias === name ? "" : alias, remark].filter(Boolean).join(", ");
  const box = make("div", make("h3", name, make("small", notes)));
  box.className = "machine";
  return box;
}

/** @param {Frame} frame @param {string} name */
function factsOfObject(frame, name) {
  const index = frame.scene.objects.findIndex((object) => object.name === name);
  if (index < 0) return [];
  const { type, origin, readings } = frame.scene.objects[index];
  const pose = poseAt({ frame, next: frame, share: 0, xs: frame.xs, ys: frame.ys }, index);
  const [x, y, height] = origin.map((metres, axis) => (metres + pose.travelled[axis]).toFixed(2));
  return [
    ["Object", name],
    ["Type", type],
    ["Where", frame.scene.floors.length > 1 ? `(${x} ${height} ${y})` : `(${x} ${y})`],
    ...readings.map(({ name: variable, isBoolean, value }, number) => {
      const now = pose.readings.get(number) ?? value;
      return [variable, String(isBoolean ? now !== 0 : Math.round(now * 100) / 100)];
    }),
  ];
}

/** @param {Frame} frame @param {Section} section */
function factsOfVehicle({ scene, looks }, { kind, look, x, y, speed }) {
  return [
    ["Where", `(${x.toFixed(2)} ${y.toFixed(2)})`],
    ["Kind", scene.set.vehicles[kind].name],
    ["Speed", `${speed.toFixed(1)} m/s`],
    ["Traffic", looks[look].group?.family ?? ""],
  ];
}

/** @param {Frame} frame @param {number} row */
function factsOf({ scene, looks, lookOf, xs, ys }, row) {
  const { group, floor } = looks[lookOf[row]];
  const stairs = scene.stairs[floor - scene.floors.length];
  const level = stairs
    ? ` on ${stairs.name}`
    : scene.floors.length > 1
      ? ` on floor ${scene.floors[floor].number}`
      : "";
  const facts = [["Where", `(${xs[row].toFixed(2)} ${ys[row].toFixed(2)})${level}`]];
  if (group) {
    facts.push(["Group", group.ordinal ? `${group.family}_${group.ordinal}` : group.family]);
    facts.push(["Emotion", scene.emotions[group.emotion]]);
  }
  return facts;
}
