// Draws the agents: as shapes with a heading when they are few, and straight into pixels when they are many.

import { RADIANS_PER_HEADING } from "./frame.js";
/** @import {Camera} from "./camera.js" */
/** @import {Colour} from "./colours.js" */
/** @import {Moment} from "./types.js" */

const MOST_SHAPES = 1000;

/** The rows of those who are in the picture.
 * @param {Camera} camera @param {Moment} moment @param {(Colour | null)[]} colours By look; null for another floor. */
export function rowsInSight(camera, { frame, xs, ys }, colours) {
  const rows = new Uint32Array(xs.length);
  let count = 0;
  for (let row = 0; row < xs.length; row++) {
    if (colours[frame.lookOf[row]] && camera.sees(xs[row], ys[row], 2)) rows[count++] = row;
  }
  return rows.subarray(0, count);
}

export class Bodies {
  #image = new ImageData(1, 1);

  /** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Moment} moment
   * @param {Uint32Array} rows @param {(Colour | null)[]} colours */
  draw(pen, camera, moment, rows, colours) {
    const { frame, xs, ys } = moment;
    // From afar they are drawn larger than life, and more so when there are few.
    const least = (rows.length > MOST_SHAPES ? 1.15 : 2) * camera.ratio;
    const radii = frame.looks.map((look) => Math.max(look.radius * camera.scale, least));
    if (rows.length <= MOST_SHAPES) {
      pen.clearRect(0, 0, camera.width, camera.height);
      for (const row of rows) {
        const [look, angle] = [frame.lookOf[row], -frame.headings[row] * RADIANS_PER_HEADING];
        pen.fillStyle = colours[look]?.css ?? "";
        drawShape(pen, camera.across(xs[row]), camera.down(ys[row]), radii[look], angle);
      }
      return;
    }
    const { width, height } = camera;
    if (this.#image.width !== width || this.#image.height !== height)
      this.#image = new ImageData(width, height);
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    for (const row of rows) {
      const look = frame.lookOf[row];
      stampDisc(
        pixels,
        camera,
        camera.across(xs[row]),
        camera.down(ys[row]),
        radii[look],
        colours[look]?.pixel ?? 0,
      );
    }
    pen.putImageData(this.#image, 0, 0);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y @param {number} radius
 * @param {number} angle */
function drawShape(pen, x, y, radius, angle) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
  if (radius < 4) return;
  pen.beginPath();
  for (const [turn, reach] of [
    [0, 0.8],
    [2.2, 0.55],
    [Math.PI, 0.1],
    [-2.2, 0.55],
  ]) {
    pen.lineTo(x + Math.cos(angle + turn) * reach * radius, y + Math.sin(angle + turn) * reach * radius);
  }
  pen.fillStyle = "#0c1017a8";
  pen.fill();
}

/** Where discs overlap, the one that covers more of a pixel has it.
 * @param {Uint32Array} pixels @param {Camera} camera @param {number} x @param {number} y @param {number} radius
 * @param {number} colour */
function stampDisc(pixels, { width, height }, x, y, radius, colour) {
  const left = Math.max(0, Math.floor(x - radius));
  const right = Math.min(width, Math.ceil(x + radius));
  const bottom = Math.min(height, Math.ceil(y + radius));
  const steepness = 255 / (2 * radius);
  for (let down = Math.max(0, Math.floor(y - radius)); down < bottom; down++) {
    const spare = radius * radius - (down + 0.5 - y) * (down + 0.5 - y);
    for (let across = left, at = down * width + left; across < right; across++, at++) {
      const alpha = Math.min(255, ((spare - (across + 0.5 - x) * (across + 0.5 - x)) * steepness + 128) | 0);
      if (alpha > pixels[at] >>> 24) pixels[at] = colour | (alpha << 24);
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Moment} moment @param {number} row */
export function drawRing(pen, camera, { frame, xs, ys }, row) {
  const radius = frame.looks[frame.lookOf[row]].radius * camera.scale + 6 * camera.ratio;
  pen.beginPath();
  pen.arc(camera.across(xs[row]), camera.down(ys[row]), radius, 0, 2 * Math.PI);
  for (const [colour, width] of /** @type {const} */ ([
    ["#0c1017", 5],
    ["#fff", 2],
  ])) {
    [pen.strokeStyle, pen.lineWidth] = [colour, width * camera.ratio];
    pen.stroke();
  }
}
