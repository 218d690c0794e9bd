// Draws the vehicles, and the light at each stop line. All of one kind are instances of one mesh.

import { LIGHT_COLOURS, sectionsAt } from "../vehicles.js";
import { UP, about, compose, inner, minus, plus, upright } from "./algebra.js";
import { Geometry, Table } from "./gl.js";
import { joinSolids, unpackSolid } from "./scenery.js";
/** @import {Shader} from "./gl.js" */
/** @import {Lens} from "./lens.js" */
/** @import {Moment, Scene, Section} from "../types.js" */

/** An instance is its turn, its position with its tint, and its stretch. */
const VEHICLE_NUMBERS = 12;

/** A square metre that lies just over the markings. @param {WebGL2RenderingContext} gl */
function patch(gl) {
  const corners = [-0.5, 0.05, -0.5, -0.5, 0.05, 0.5, 0.5, 0.05, 0.5, 0.5, 0.05, -0.5];
  return new Geometry(
    gl,
    [[new Float32Array(corners), 3], null, [new Float32Array(16).fill(1), 4]],
    new Uint16Array([0, 1, 2, 0, 2, 3]),
  );
}

export class Traffic {
  /** How many instances there are of each mesh. @type {number[]} */
  #counts = [];

  /** @param {WebGL2RenderingContext} gl @param {Scene} scene */
  constructor(gl, scene) {
    this.gl = gl;
    const models = scene.set.vehicles.map(({ paint, trim }) =>
      joinSolids(gl, [
        [unpackSolid(paint), 1],
        [unpackSolid(trim), 0],
      ]),
    );
    /** One for each kind, and then the lights'. */
    this.meshes = [...models, patch(gl)];
    this.instances = new Table(gl, 1);
  }

  /** @param {Moment} moment @param {number[]} tints By look, or -1 for a vehicle's own paint. */
  arrange(moment, tints) {
    const { scene, lights } = moment.frame;
    const { origin, vehicles } = scene.set;
    /** @type {number[][]} */
    const byMesh = this.meshes.map(() => []);
    for (const section of sectionsAt(moment)) {
      const { id, kind, look, angle, slope, length, width } = section;
      const model = vehicles[kind];
      const turn = compose(about(UP, angle), about([0, 0, 1], Math.atan(slope)));
      const tint = tints[look] >= 0 ? tints[look] : pixelOf(model.colours[id % model.colours.length]);
      const at = standOf(moment, section);
      byMesh[kind].push(...turn, ...at, tint, length / model.length, 1, width / model.width, 0);
    }
    scene.streets?.stopLines.forEach(({ position: [x, y, height], heading, width }, index) => {
      const [turn, rgb] = [about(UP, Math.atan2(heading[1], heading[0])), LIGHT_COLOURS[lights[index]]];
      const tint = pixelOf([rgb >> 16, (rgb >> 8) & 255, rgb & 255]);
      byMesh[vehicles.length].push(
        ...turn,
        ...upright([x - origin[0], y - origin[1], height]),
        tint,
        0.6,
        1,
        width,
        0,
      );
    });
    this.#counts = byMesh.map((numbers) => numbers.length / VEHICLE_NUMBERS);
    const numbers = byMesh.flat();
    if (numbers.length > this.instances.numbers.length) {
      this.instances.dispose();
      this.instances = new Table(this.gl, numbers.length / 2);
    }
    this.instances.numbers.set(numbers);
    this.instances.upload(numbers.length / 4);
  }

  /** @param {Shader} shader */
  draw(shader) {
    shader.set({ hasImage: 0, isCutOut: 0, hasTiles: 0 });
    shader.bind("instances", 1, this.instances.texture);
    shader.bind("image", 3, this.instances.texture);
    let first = 0;
    this.#counts.forEach((count, mesh) => {
      shader.set({ first });
      if (count > 0) this.meshes[mesh].draw(count);
      first += count;
    });
  }

  dispose() {
    for (const owned of [this.instances, ...this.meshes]) owned.dispose();
  }
}

/** The front section of a vehicle, as a camera follows it, unless it is not there.
 * @param {Moment} moment @param {number} id */
export function findVehicle(moment, id) {
  const section = sectionsAt(moment).find((it) => it.id === id);
  return section ? { ...section, at: standOf(moment, section), yaw: section.angle + Math.PI / 2 } : null;
}

/** The id of the vehicle at a pixel, or 0. @param {Moment} moment @param {Lens} lens @param {number[]} pixel */
export function pickVehicle(moment, lens, [across, down]) {
  let [id, least] = [0, Infinity];
  for (const section of sectionsAt(moment)) {
    const middle = plus(standOf(moment, section), UP, 0.9);
    const ahead = upright([Math.cos(section.angle), Math.sin(section.angle), 0]);
    for (let along = (section.width - section.length) / 2; along < section.length / 2; along++) {
      const point = plus(middle, ahead, along);
      const [depth, [x, y]] = [inner(minus(point, lens.eye), lens.forward), lens.project(point)];
      const reach = (0.6 * section.width * lens.focal) / depth + 4;
      if (depth > 0.5 && depth < least && Math.hypot(x - across, y - down) < reach)
        [id, least] = [section.id, depth];
    }
  }
  return id;
}

/** @param {Moment} moment @param {Section} section */
function standOf({ frame }, { x, y, height }) {
  const { origin } = frame.scene.set;
  return upright([x - origin[0], y - origin[1], height]);
}

/** @param {number[]} colour */
function pixelOf([red, green, blue]) {
  return red | (green << 8) | (blue << 16);
}
