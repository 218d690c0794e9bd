// The lists of floors and of kinds, with their counts, and what has been chosen in them.

import { DIMMED } from "./colours.js";
import { Watch, control, element, make, showRows } from "./dom.js";
import { isSeenFrom } from "./ground.js";
/** @import {Colour, Colouring, Colours, Kind} from "./colours.js" */
/** @import {Frame} from "./types.js" */

const MOST_KINDS = 200;
/** @type {Colouring[]} */
const COLOURINGS = ["state", "group", "emotion"];

function chosenColouring() {
  return COLOURINGS.find((name) => control(`by-${name}`).checked) ?? "state";
}

export class Legend {
  /** An index into the scene's floors. */
  floor = 0;
  /** The name of the one kind that is lit, or "". */
  #lit = "";
  #colouring = new Watch();
  #shown = new Watch();
  /** The machines that agents have been seen to run. @type {Set<string>} */
  #machines = new Set();
  /** @type {(Colour | null)[]} */
  #byLook = [];

  /** @param {Colours} colours @param {() => void} changed */
  constructor(colours, changed) {
    this.colours = colours;
    this.changed = changed;
  }

  /** Gives the colour of each look, or null if it is on another floor. @param {Frame} frame */
  show(frame) {
    const { scene, looks } = frame;
    const [colouring, machine] = [chosenColouring(), control("machine").value];
    if (this.#colouring.changed(colouring, machine)) this.#lit = "";
    if (this.floor >= scene.floors.length) this.floor = 0;
    if (this.#shown.changed(frame, colouring, machine, this.floor, this.#lit)) {
      this.#listMachines(frame);
      element("machine").hidden = colouring !== "state" || this.#machines.size < 2;
      const kinds = this.#kindsOf(frame);
      this.#byLook = kinds.map((kind, look) =>
        isSeenFrom(scene, looks[look].floor, this.floor) ? this.#colourOf(kind) : null,
      );
      this.#listKinds(frame, kinds);
      this.#listFloors(frame);
    }
    return this.#byLook;
  }

  /** The colour of each look, whatever its floor. @param {Frame} frame */
  coloursOf(frame) {
    return this.#kindsOf(frame).map((kind) => this.#colourOf(kind));
  }

  /** @param {Frame} frame */
  #kindsOf({ scene, looks }) {
    const [colouring, machine] = [chosenColouring(), control("machine").value];
    return looks.map((look) => this.colours.kindOf(scene, look, colouring, machine));
  }

  /** @param {Kind} kind */
  #colourOf({ name, colour }) {
    return this.#lit && this.#lit !== name ? DIMMED : colour;
  }

  /** @param {Frame} frame */
  #listMachines({ scene, looks }) {
    for (const { machine } of looks.flatMap((look) => look.activities)) {
      const { name } = scene.machines[machine];
      if (!this.#machines.has(name)) element("machine").append(make("option", name));
      this.#machines.add(name);
    }
  }

  /** @param {Frame} frame @param {Kind[]} kinds */
  #listKinds({ looks }, kinds) {
    /** @type {Map<string, Kind & {count: number}>} */
    const tally = new Map();
    kinds.forEach((kind, look) => {
      const entry = tally.get(kind.name) ?? { ...kind, count: 0 };
      entry.count += looks[look].count;
      tally.set(kind.name, entry);
    });
    // With nobody of its kind left, it must still be there to be put out.
    if (this.#lit && !tally.has(this.#lit))
      tally.set(this.#lit, { name: this.#lit, rank: 1e9, colour: DIMMED, count: 0 });
    const listed = [...tally.values()].sort((a, b) => a.rank - b.rank).slice(0, MOST_KINDS);
    const rows = listed.map(({ name, count, colour }) => {
      const choose = () => {
        this.#lit = this.#lit === name ? "" : name;
        this.changed();
      };
      return { name, count, colour: colour.css, isChosen: name === this.#lit, choose };
    });
    showRows(element("legend"), rows);
  }

  /** @param {Frame} frame */
  #listFloors({ scene, looks }) {
    const all = scene.floors.map(({ number, height, relief }, floor) => {
      const choose = () => {
        this.floor = floor;
        this.changed();
      };
      const name = `${number === 0 ? "Ground" : `Floor ${number}`}, ${relief ? "around" : "at"} ${height} m`;
      return { name, number, count: 0, isChosen: floor === this.floor, choose };
    });
    for (const { floor, count } of looks) if (floor < all.length) all[floor].count += count;
    const climbing = looks.reduce((sum, { floor, count }) => sum + (floor < all.length ? 0 : count), 0);
    const rows = all.filter(
      ({ count, isChosen }, floor) => !scene.floors[floor].isApart || count > 0 || isChosen,
    );
    element("floor-section").hidden = rows.length < 2;
    rows.sort((a, b) => b.number - a.number);
    if (scene.stairs.length > 0)
      rows.push({ name: "On stairs", number: 0, count: climbing, isChosen: false, choose: () => {} });
    showRows(element("floors"), rows);
  }
}
