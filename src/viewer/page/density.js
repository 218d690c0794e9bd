// Draws how many people stand on a square metre, averaged over about three cells each way.

import { colourAlong } from "./colours.js";
/** @import {Camera} from "./camera.js" */
/** @import {Moment} from "./types.js" */

const HEAT = [0x2b3a8f, 0x8a2f9e, 0xe0456b, 0xff9a3c, 0xfff3a8];
/** People to a square metre, at the top of the scale. */
const DENSEST = 4;
const MOST_CELLS_A_SIDE = 400;

export class Density {
  #sheet = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  #shades = Uint32Array.from({ length: 256 }, (_, level) => {
    return colourAlong(HEAT, level / 255).pixel | (Math.min(level * 9, 235) << 24);
  });

  /** For the legend. */
  static get gradient() {
    return `linear-gradient(to right, ${HEAT.map((stop) => colourAlong([stop], 0).css).join()})`;
  }

  /** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Moment} moment @param {Uint32Array} rows */
  draw(pen, camera, { xs, ys }, rows) {
    const extent = Math.max(camera.width, camera.height) / camera.scale;
    const cell = 2 ** Math.max(0, Math.ceil(Math.log2(extent / MOST_CELLS_A_SIDE)));
    // The cells are fixed to the world, and reach past the picture.
    const [cornerX, cornerY] = camera.pointAt(0, 0).map((metres) => Math.floor(metres / cell) * cell);
    const [left, top] = [cornerX - 4 * cell, cornerY + 5 * cell];
    const [width, height] = [camera.width, camera.height].map(
      (side) => Math.ceil(side / camera.scale / cell) + 10,
    );
    const counts = new Float32Array(width * height);
    for (const row of rows) spread(counts, width, (xs[row] - left) / cell, (top - ys[row]) / cell);

    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const levelPerCount = 255 / (DENSEST * cell * cell);
    for (let at = 0; at < counts.length; at++)
      pixels[at] = this.#shades[Math.min(255, (counts[at] * levelPerCount) | 0)];
    const { canvas } = this.#sheet;
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    this.#sheet.putImageData(image, 0, 0);
    const side = cell * camera.scale;
    pen.drawImage(canvas, camera.across(left), camera.down(top), width * side, height * side);
  }
}

/** Shares one person among nine cells, by a quadratic spline.
 * @param {Float32Array} counts @param {number} width @param {number} x @param {number} y */
function spread(counts, width, x, y) {
  const column = Math.floor(x);
  const line = Math.floor(y);
  for (let down = -1; down <= 1; down++) {
    const share = splineWeight(down, y - line);
    for (let across = -1; across <= 1; across++) {
      counts[(line + down) * width + column + across] += share * splineWeight(across, x - column);
    }
  }
}

/** @param {number} side -1, 0 or 1. @param {number} within How far into the middle cell, from 0 to 1. */
function splineWeight(side, within) {
  const offset = side === 0 ? within - 0.5 : side < 0 ? 1 - within : within;
  return side === 0 ? 0.75 - offset * offset : (offset * offset) / 2;
}
