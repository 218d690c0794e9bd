// The heights of uneven floors: looks them up, and shades them.

import { colourAlong } from "./colours.js";
/** @import {Camera} from "./camera.js" */
/** @import {Floor, Relief, Scene} from "./types.js" */

const LOW_TO_HIGH = [0x14212e, 0x1e3a38, 0x3d4c38, 0x625a48];
/** How much a slope that faces the north-west is lit. */
const SHADING = 0.7;

/** @type {WeakMap<Relief, OffscreenCanvas>} */
const pictures = new WeakMap();

/** It is NaN away from an uneven floor's ground. @param {Floor} floor @param {number[]} point */
export function heightAt({ height, relief }, [x, y]) {
  if (!relief) return height;
  const [column, row] = [x, y].map((metres, axis) =>
    Math.floor((metres - relief.origin[axis]) / relief.side),
  );
  const found =
    column >= 0 && column < relief.columns ? relief.centimetres[row * relief.columns + column] : null;
  return (found ?? NaN) / 100;
}

/** Shades what has been drawn of a floor.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Scene} scene @param {Relief} relief */
export function drawRelief(pen, camera, scene, relief) {
  const picture = pictures.get(relief) ?? paint(scene, relief);
  pictures.set(relief, picture);
  const [[left, bottom], side] = [relief.origin, relief.side];
  const [width, height] = [picture.width, picture.height].map((cells) => cells * side * camera.scale);
  pen.globalCompositeOperation = "source-atop";
  pen.drawImage(picture, camera.across(left), camera.down(bottom) - height, width, height);
  pen.globalCompositeOperation = "source-over";
}

/** All floors share one scale. @param {Scene} scene @param {Relief} relief */
function paint({ floors }, { side, columns, centimetres }) {
  let [least, most] = [Infinity, -Infinity];
  for (const height of floors.flatMap((floor) => (floor.isApart ? [] : (floor.relief?.centimetres ?? []))))
    if (height !== null) [least, most] = [Math.min(least, height), Math.max(most, height)];
  const rows = centimetres.length / columns;
  const image = new ImageData(columns, rows);
  centimetres.forEach((height, cell) => {
    if (height === null) return;
    const { pixel } = colourAlong(LOW_TO_HIGH, Math.max(0, (height - least) / Math.max(most - least, 100)));
    const rise = (height - (centimetres[cell + columns - 1] ?? height)) / 100 / side;
    const light = 1 + SHADING * Math.max(-0.7, Math.min(rise, 0.7));
    const at = 4 * ((rows - 1 - Math.floor(cell / columns)) * columns + (cell % columns));
    image.data.set([...[0, 8, 16].map((shift) => light * ((pixel >> shift) & 255)), 255], at);
  });
  const picture = new OffscreenCanvas(columns, rows);
  picture.getContext("2d")?.putImageData(image, 0, 0);
  return picture;
}
