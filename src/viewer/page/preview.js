// Draws the edit that is being made, over the crowd.

import { boundsOf } from "./camera.js";
import { setLettering } from "./labels.js";
/** @import {Camera} from "./camera.js" */
/** @import {Sketch} from "./sketch.js" */
/** @import {Point} from "./types.js" */

/** In pixels of CSS. */
const HEADING_ARROW = 44;

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Sketch} sketch @param {string} colour */
export function drawSketch(pen, camera, sketch, colour) {
  const { corners, isComplete, pointer } = sketch;
  setInk(pen, camera, colour);
  const isBox = isComplete && corners.length === 2;
  if (sketch.mode === "shape") {
    const next = pointer && !isComplete ? [pointer] : [];
    camera.trace(pen, [isBox ? boxRing(corners) : [...corners, ...next]]);
    pen.setLineDash(isComplete ? [] : [6 * camera.ratio, 4 * camera.ratio]);
    pen.fill("evenodd");
    pen.stroke();
    pen.setLineDash([]);
  } else if (isComplete) {
    const [[x, y], [right, up]] = [corners[0], sketch.orientation];
    const length = (HEADING_ARROW * camera.ratio) / camera.scale;
    drawArrow(pen, camera, [x, y], [x + right * length, y + up * length]);
  }
  pen.fillStyle = "#fff";
  for (const corner of corners) {
    traceCircle(pen, camera, corner, 4);
    pen.fill();
  }
  if (!pointer) return;
  const figure = (/** @type {number} */ metres) => +metres.toFixed(2);
  let caption = `(${pointer.map(figure).join(" ")})`;
  if (sketch.isPressed && isBox)
    caption = `${[0, 1].map((axis) => figure(Math.abs(corners[1][axis] - corners[0][axis]))).join(" × ")} m`;
  if (sketch.isPressed && sketch.mode === "pose") caption = `${sketch.heading}°`;
  traceCircle(pen, camera, pointer, sketch.planCorners.includes(pointer) ? 8 : 3);
  pen.stroke();
  drawCaption(pen, camera, pointer, caption);
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {{members: Point[], goal: Point[]}} ends
 * @param {string} colour */
export function drawRoute(pen, camera, { members, goal }, colour) {
  setInk(pen, camera, colour);
  if (goal.length === 1) traceCircle(pen, camera, goal[0], 9);
  else camera.trace(pen, [goal]);
  pen.fill();
  pen.stroke();
  const side = Math.max(0.3 * camera.scale, 2 * camera.ratio);
  pen.fillStyle = colour;
  for (const [x, y] of members)
    pen.fillRect(camera.across(x) - side / 2, camera.down(y) - side / 2, side, side);
  pen.strokeStyle = "#fff";
  if (members.length > 0 && goal.length > 0) drawArrow(pen, camera, middleOf(members), middleOf(goal));
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {string} colour */
function setInk(pen, { ratio }, colour) {
  Object.assign(pen, {
    strokeStyle: colour,
    fillStyle: `${colour}30`,
    lineWidth: 2 * ratio,
    lineJoin: "round",
  });
}

/** @param {Point[]} corners @returns {Point[]} */
function boxRing([[x, y], [toX, toY]]) {
  return [
    [x, y],
    [toX, y],
    [toX, toY],
    [x, toY],
  ];
}

/** @param {Point[]} points @returns {Point} */
function middleOf(points) {
  const [left, bottom, right, top] = boundsOf(points);
  return [(left + right) / 2, (bottom + top) / 2];
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Point} centre @param {number} radius In pixels of CSS. */
function traceCircle(pen, camera, [x, y], radius) {
  pen.beginPath();
  pen.arc(camera.across(x), camera.down(y), radius * camera.ratio, 0, 2 * Math.PI);
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Point} from @param {Point} to */
function drawArrow(pen, camera, [x, y], [toX, toY]) {
  const barb = 6 * camera.ratio;
  pen.save();
  pen.translate(camera.across(toX), camera.down(toY));
  pen.rotate(Math.atan2(y - toY, toX - x));
  pen.beginPath();
  pen.moveTo(-Math.hypot(toX - x, toY - y) * camera.scale, 0);
  pen.lineTo(0, 0);
  pen.moveTo(-1.6 * barb, -barb);
  pen.lineTo(0, 0);
  pen.lineTo(-1.6 * barb, barb);
  pen.stroke();
  pen.restore();
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Point} point @param {string} text */
function drawCaption(pen, camera, [x, y], text) {
  setLettering(pen, camera);
  const half = pen.measureText(text).width / 2 + 4 * camera.ratio;
  const across = Math.min(Math.max(camera.across(x), half), camera.width - half);
  const down = Math.max(camera.down(y) - 20 * camera.ratio, 10 * camera.ratio);
  pen.fillStyle = "#fff";
  pen.strokeText(text, across, down);
  pen.fillText(text, across, down);
}
