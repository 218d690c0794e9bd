// Finds the vehicles between two frames, and draws them and their lights on the plan.

import { wrapped } from "./3d/algebra.js";
/** @import {Camera} from "./camera.js" */
/** @import {Colour} from "./colours.js" */
/** @import {Frame, Moment, Point, Section} from "./types.js" */

/** Red, amber and green. */
export const LIGHT_COLOURS = [0xff4136, 0xffb01f, 0x2ee06f];

/** The rigid sections at a moment. @param {Moment} moment @returns {Section[]} */
export function sectionsAt({ frame, next, share }) {
  if (share === 0) return frame.sections;
  let later = 0;
  return frame.sections.map((from) => {
    while (next.sections[later]?.id < from.id) later++;
    if (next.sections[later]?.id !== from.id) return from;
    const to = next.sections[later++];
    return {
      ...from,
      x: from.x + (to.x - from.x) * share,
      y: from.y + (to.y - from.y) * share,
      height: from.height + (to.height - from.height) * share,
      angle: from.angle + wrapped(to.angle - from.angle) * share,
    };
  });
}

/** The id of the vehicle that is nearest to a point, within so many metres, or 0.
 * @param {Moment} moment @param {Point} point @param {number} reach */
export function vehicleAt(moment, [x, y], reach) {
  let [id, least] = [0, reach];
  for (const it of sectionsAt(moment)) {
    const [cos, sin] = [Math.cos(it.angle), Math.sin(it.angle)];
    const along = Math.abs((x - it.x) * cos + (y - it.y) * sin) - it.length / 2;
    const gap = Math.max(along, Math.abs((y - it.y) * cos - (x - it.x) * sin) - it.width / 2);
    if (gap < least) [id, least] = [it.id, gap];
  }
  return id;
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {number} x @param {number} y
 * @param {number} angle */
function turnPenTo(pen, camera, x, y, angle) {
  const [cos, sin] = [Math.cos(angle) * camera.scale, Math.sin(angle) * camera.scale];
  pen.setTransform(cos, -sin, sin, cos, camera.across(x), camera.down(y));
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Frame} frame */
export function drawLights(pen, camera, { scene, lights }) {
  const depth = Math.max(0.6, (1.5 * camera.ratio) / camera.scale);
  scene.streets?.stopLines.forEach(({ position: [x, y], heading, width }, index) => {
    if (!camera.sees(x, y, width)) return;
    turnPenTo(pen, camera, x, y, Math.atan2(heading[1], heading[0]));
    pen.fillStyle = `#${LIGHT_COLOURS[lights[index]].toString(16)}`;
    pen.fillRect(-0.2, -width / 2, depth, width);
  });
  pen.resetTransform();
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Moment} moment
 * @param {(Colour | null)[]} colours By look; null for another floor. @param {number} chosen An id. */
export function drawVehicles(pen, camera, moment, colours, chosen) {
  const pixel = camera.ratio / camera.scale;
  const inSight = sectionsAt(moment).filter((it) => colours[it.look] && camera.sees(it.x, it.y, it.length));
  for (const it of inSight.sort((a, b) => a.height - b.height)) {
    const [length, width] = [Math.max(it.length, 2 * pixel), Math.max(it.width, 2 * pixel)];
    turnPenTo(pen, camera, it.x, it.y, it.angle);
    // Those in a tunnel shine through.
    pen.globalAlpha = it.height < -1 ? 0.4 : 1;
    pen.fillStyle = colours[it.look]?.css ?? "";
    pen.fillRect(-length / 2, -width / 2, length, width);
    if (width > 4 * pixel) {
      pen.fillStyle = "#0c1017a8";
      pen.fillRect(
        length / 2 - (length < 6 ? 0.4 * length : 0.9),
        -0.4 * width,
        Math.min(0.6, length / 6),
        0.8 * width,
      );
    }
    if (it.id === chosen) {
      [pen.strokeStyle, pen.lineWidth] = ["#fff", 2 * pixel];
      pen.strokeRect(-length / 2 - 3 * pixel, -width / 2 - 3 * pixel, length + 6 * pixel, width + 6 * pixel);
    }
  }
  pen.globalAlpha = 1;
  pen.resetTransform();
}
