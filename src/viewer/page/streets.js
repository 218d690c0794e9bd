// Draws the streets of the plan: the carriageway and the buildings under the ground, and the markings over it.

/** @import {Camera} from "./camera.js" */
/** @import {Streets} from "./types.js" */

const ROADWAY_COLOUR = "#11161f";
const PAINT_COLOURS = { asphalt: "#2b3342", white: "#8793a8", rail: "#a08b62" };
/** Markings are left out below so many pixels to a metre. */
const LEAST_MARKING_SCALE = 1.2;

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Streets} streets */
export function drawBlocks(pen, camera, { roadway, buildings }) {
  pen.fillStyle = ROADWAY_COLOUR;
  for (const polygon of roadway) {
    camera.trace(pen, polygon);
    pen.fill("evenodd");
  }
  pen.fillStyle = "#26262e";
  for (const outline of buildings) {
    camera.trace(pen, [outline]);
    pen.fill();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Streets} streets */
export function drawMarkings(pen, camera, { stripes }) {
  const isNear = camera.scale >= LEAST_MARKING_SCALE * camera.ratio;
  for (const { paint, width, points, dashes } of stripes) {
    if (paint === "white" && !isNear) continue;
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(camera.across(x), camera.down(y));
    pen.strokeStyle = PAINT_COLOURS[paint];
    pen.lineWidth = width * camera.scale;
    pen.setLineDash(dashes?.map((metres) => metres * camera.scale) ?? []);
    pen.stroke();
  }
  pen.setLineDash([]);
}
