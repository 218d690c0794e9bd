// Stacks the layers of the picture, and draws those that have changed.

import { Bodies, drawRing, rowsInSight } from "./bodies.js";
import { Camera } from "./camera.js";
import { Density } from "./density.js";
import { Watch, control, element, penOf } from "./dom.js";
import { drawGround } from "./ground.js";
import { drawLabels, drawScale } from "./labels.js";
import { drawObjects, objectAt } from "./objects.js";
import { drawTrails } from "./trails.js";
import { drawLights, drawVehicles, vehicleAt } from "./vehicles.js";
/** @import {Colour} from "./colours.js" */
/** @import {Reel} from "./reel.js" */
/** @import {Moment, Point} from "./types.js" */

export class Picture {
  camera = new Camera();
  #pens = {
    ground: penOf("ground"),
    things: penOf("things"),
    bodies: penOf("bodies"),
    sketch: penOf("sketch"),
    labels: penOf("labels"),
  };
  #still = new Watch();
  #bodies = new Bodies();
  density = new Density();
  /** @type {Uint32Array} */
  #inSight = new Uint32Array();

  resize() {
    const { clientWidth, clientHeight } = element("plan");
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.max(1, Math.round(side * ratio)));
    if (width === this.camera.width && height === this.camera.height) return;
    Object.assign(this.camera, { width, height, ratio });
    for (const pen of Object.values(this.#pens)) Object.assign(pen.canvas, { width, height });
  }

  /** @param {Reel} reel @param {Moment} moment @param {number} floor
   * @param {(Colour | null)[]} colours By look; null for another floor. @param {number} chosen A row, or -1.
   * @param {{id: number, object: string}} choice What the inspector shows. */
  draw(reel, moment, floor, colours, chosen, choice) {
    const [{ camera }, { frame }, { ground, things, bodies, labels }] = [this, moment, this.#pens];
    const [hasNames, hasTrails, hasDensity] = ["names", "trails", "density"].map((id) => control(id).checked);
    if (this.#still.changed(camera.key, frame.scene, floor, [...frame.closed].join(), hasNames)) {
      drawGround(ground, camera, frame, floor);
      labels.reset();
      if (hasNames) drawLabels(labels, camera, frame.scene, floor);
      drawScale(labels, camera);
    }
    const rows = (this.#inSight = rowsInSight(camera, moment, colours));
    things.reset();
    if (hasDensity) {
      this.density.draw(things, camera, moment, floor, rows);
      // Only what lies on the ground stays.
      things.globalCompositeOperation = "destination-in";
      things.drawImage(ground.canvas, 0, 0);
      things.globalCompositeOperation = "source-over";
    }
    drawObjects(things, camera, moment, floor, choice.object);
    if (floor === 0) drawLights(things, camera, frame);
    drawVehicles(things, camera, moment, colours, choice.id);
    if (hasTrails) drawTrails(things, camera, reel, moment, rows, colours);
    bodies.canvas.style.opacity = hasDensity ? "0.25" : "";
    this.#bodies.draw(bodies, camera, moment, rows, colours);
    if (chosen >= 0) drawRing(hasDensity ? things : bodies, camera, moment, chosen);
  }

  /** The id of the agent at or near a point of the last picture, or else the name of the object.
   * @param {Moment} moment @param {number} floor @param {Point} point @returns {number | string} */
  pick(moment, floor, [x, y]) {
    const { frame, xs, ys } = moment;
    const reach = (12 * this.camera.ratio) / this.camera.scale;
    const object = objectAt(moment, floor, [x, y], reach);
    let [id, least] = [0, Math.min(reach, object?.gap ?? reach)];
    for (const row of this.#inSight) {
      const gap = Math.hypot(xs[row] - x, ys[row] - y) - frame.looks[frame.lookOf[row]].radius;
      if (gap < least) [id, least] = [frame.ids[row], gap];
    }
    return id || (floor === 0 && vehicleAt(moment, [x, y], least)) || (object?.name ?? 0);
  }

  /** Whether a pixel of the last picture shows ground. @param {Point} pixel */
  isGround([across, down]) {
    return this.#pens.ground.getImageData(across, down, 1, 1).data[3] > 0;
  }
}
