// Draws the streets of the plan: the buildings, and the roadway with its markings.

/** @import {Camera} from "./camera.js" */
/** @import {Streets} from "./types.js" */

const ROADWAY_COLOUR = "#2a303b";
const PAINT_COLOURS = { asphalt: "#39414f", white: "#8793a8", rail: "#a08b62" };
/** Markings are left out below so many pixels to a metre. */
const LEAST_MARKING_SCALE = 1.2;

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Streets} streets */
export function drawBuildings(pen, camera, { buildings }) {
  pen.fillStyle = "#221e20";
  for (const outline of buildings) {
    camera.trace(pen, [outline]);
    pen.fill();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Streets} streets */
export function drawRoadway(pen, camera, { roadway, stripes }) {
  pen.fillStyle = ROADWAY_COLOUR;
  for (const polygon of roadway) {
    camera.trace(pen, polygon);
    pen.fill("evenodd");
  }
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
