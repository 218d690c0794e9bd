// Draws the building, and the objects as their commands have moved them.

import { poseAt } from "../objects.js";
import { fromBase64 } from "../replay.js";
import { NO_TURN, UP, about, compose, minus, place, plus, rotate, upright } from "./algebra.js";
import { MOST_ACTORS } from "./actor.js";
import { Geometry, Table, cornersIn, floatsOf } from "./gl.js";
/** @import {Held} from "./crowd.js" */
/** @import {Shader} from "./gl.js" */
/** @import {Placement, PropData, SolidData} from "./types.js" */
/** @import {Moment, Pose, Scene, SmartObject} from "../types.js" */

/** Slot 0 holds what never moves. The next are for what people hold, and the props follow. */
const FIRST_PROP = 1 + 2 * MOST_ACTORS;
/** Low walls are cut down to this many metres. */
const LOW_WALL = 1;
const UNCUT = 1e30;

/** @typedef {{data: PropData, slot: number, firstVertex: number, firstCorner: number, corners: number, value: number}} Prop */

/** @param {SolidData} data */
export function unpackSolid({ colour, positions, normals, triangles }) {
  const points = floatsOf(positions);
  const directions = new Int8Array(fromBase64(normals).buffer);
  return { colour, points, directions, corners: cornersIn(triangles, points.length / 3) };
}

/** @param {WebGL2RenderingContext} gl @param {[ReturnType<unpackSolid>, number][]} solids Each with its slot. */
export function joinSolids(gl, solids) {
  const vertices = solids.reduce((sum, [{ points }]) => sum + points.length / 3, 0);
  const corners = new Uint32Array(solids.reduce((sum, [solid]) => sum + solid.corners.length, 0));
  const [positions, normals, paint] = [
    new Float32Array(3 * vertices),
    new Int8Array(4 * vertices),
    new Float32Array(4 * vertices),
  ];
  let [vertex, corner] = [0, 0];
  for (const [solid, slot] of solids) {
    positions.set(solid.points, 3 * vertex);
    normals.set(solid.directions, 4 * vertex);
    for (const own of solid.corners) corners[corner++] = vertex + own;
    const painted = [...solid.colour, slot];
    for (let left = solid.points.length / 3; left > 0; left--) paint.set(painted, 4 * vertex++);
  }
  return new Geometry(
    gl,
    [
      [positions, 3],
      [normals, 4],
      [paint, 4],
    ],
    corners,
  );
}

export class Scenery {
  /** The objects that were not at rest when they were last placed. @type {Iterable<number>} */
  #moved = [];
  #ceiling = NaN;
  /** @type {{prop: Prop, slot: number}[]} */
  #held = [];

  /** @param {WebGL2RenderingContext} gl @param {Scene} scene */
  constructor(gl, scene) {
    const { pieces, models, modelOf } = scene.set;
    this.scene = scene;
    this.pieces = pieces.map((piece) => ({
      ...piece,
      geometry: joinSolids(gl, [[unpackSolid(piece.solid), 0]]),
    }));
    const unpacked = models.map((model) => model.map((prop) => unpackSolid(prop.solid)));
    /** @type {[ReturnType<unpackSolid>, number][]} */
    const solids = [];
    let [firstVertex, firstCorner] = [0, 0];
    /** By object. @type {Prop[][]} */
    this.props = modelOf.map((model) =>
      models[model].map((data, index) => {
        const [solid, slot] = [unpacked[model][index], FIRST_PROP + solids.length];
        const prop = { data, slot, firstVertex, firstCorner, corners: solid.corners.length, value: 0 };
        solids.push([solid, slot]);
        [firstVertex, firstCorner] = [firstVertex + solid.points.length / 3, firstCorner + prop.corners];
        return prop;
      }),
    );
    this.geometry = joinSolids(gl, solids);
    this.placements = new Table(gl, 2 * (FIRST_PROP + solids.length));
    this.#put(0, { turn: NO_TURN, at: [0, 0, 0] }, true);
  }

  /** @param {number} slot @param {Placement} placement @param {boolean} isShown */
  #put(slot, { turn, at }, isShown) {
    this.placements.numbers.set([...turn, ...at, Number(isShown)], 8 * slot);
  }

  /** @param {Moment} moment @param {Held[]} held @param {number} ceiling What stands higher is not drawn. */
  arrange(moment, held, ceiling) {
    const moved = new Set([...moment.frame.poses.keys(), ...moment.next.poses.keys()]);
    const stale = new Set(ceiling === this.#ceiling ? [...this.#moved, ...moved] : this.props.keys());
    [this.#moved, this.#ceiling] = [moved, ceiling];
    for (const index of stale) {
      // What happens in a step shows in the frame after it.
      const [pose, latest] = [poseAt(moment, index), poseAt({ ...moment, frame: moment.next }, index)];
      for (const prop of this.props[index]) this.#arrangeProp(prop, this.scene.objects[index], pose, latest);
    }
    this.#held = held.flatMap(({ object, part, at, turn }, index) => {
      const prop = this.props[object].find(({ data }) => data.kind === "part" && data.index === part);
      if (prop) this.#put(1 + index, { turn, at: minus(at, rotate(turn, prop.data.centre)) }, true);
      return prop ? [{ prop, slot: 1 + index }] : [];
    });
    this.placements.upload(stale.size > 0 ? undefined : 2 * FIRST_PROP);
  }

  /** @param {Prop} prop @param {SmartObject} object @param {Pose} pose @param {Pose} latest */
  #arrangeProp(prop, object, pose, latest) {
    const { kind, index, isOnlyHeld, centre } = prop.data;
    const isFixed = kind !== "shape" && (kind === "part" ? object.parts : object.footprints)[index].isFixed;
    const at = minus(plus(object.origin, pose.travelled, Number(!isFixed)), [...this.scene.set.origin, 0]);
    let placement = { turn: about(UP, Math.atan2(object.axis[1], object.axis[0])), at: upright(at) };
    let isShown = kind !== "footprint" || !latest.isOpen[index];
    if (kind === "part") {
      const { turn, move } = pose.parts[index];
      const own = upright(plus(move, object.parts[index].place));
      placement = { turn: compose(placement.turn, upright(turn)), at: place(placement, own) };
      isShown = !latest.parts[index].isHidden && !isOnlyHeld;
    }
    if (kind === "shape") this.#deform(prop, pose.shapes[index]);
    this.#put(prop.slot, placement, isShown && place(placement, centre)[1] < this.#ceiling + 1);
  }

  /** @param {Prop} prop @param {number} value */
  #deform(prop, value) {
    if (prop.value === value) return;
    prop.value = value;
    const { frames } = prop.data;
    const at = value * (frames.length - 1);
    const [from, to] = [Math.floor(at), Math.ceil(at)].map((frame) => floatsOf(frames[frame]));
    this.geometry.move(
      prop.firstVertex,
      from.map((part, index) => part + (to[index] - part) * (at % 1)),
    );
  }

  /** @param {Shader} shader @param {boolean} hasLowWalls */
  draw(shader, hasLowWalls) {
    shader.set({ slot: -1, hasImage: 0, isCutOut: 0 });
    shader.bind("placements", 1, this.placements.texture);
    shader.bind("image", 3, this.placements.texture);
    for (const { geometry, storey, isWall, isTiled } of this.pieces.filter(
      (piece) => piece.storey < this.#ceiling,
    )) {
      shader.set({ cut: isWall && hasLowWalls ? storey + LOW_WALL : UNCUT, hasTiles: Number(isTiled) });
      geometry.draw();
    }
    shader.set({ cut: UNCUT, hasTiles: 0 });
    this.geometry.draw();
    for (const { prop, slot } of this.#held) {
      shader.set({ slot });
      this.geometry.draw(1, prop.firstCorner, prop.corners);
    }
  }

  dispose() {
    for (const owned of [this.geometry, this.placements, ...this.pieces.map((piece) => piece.geometry)])
      owned.dispose();
  }
}
