// Draws what does not move: a floor's plan, its stairs and its places.

import { roundLength } from "./camera.js";
import { drawRelief } from "./relief.js";
import { drawBuildings, drawRoadway } from "./streets.js";
/** @import {Camera} from "./camera.js" */
/** @import {Frame, Point, Polygon, Scene, Stairs} from "./types.js" */

const FLOOR_COLOUR = "#1a2230";
const WALL_COLOUR = "#66789a";

/** Those on stairs are seen from both ends. @param {Scene} scene @param {number} level @param {number} floor */
export function isSeenFrom(scene, level, floor) {
  return level === floor || (scene.stairs[level - scene.floors.length]?.floors.includes(floor) ?? false);
}

/** What a picture of everything must hold. @param {Frame} frame @returns {Point[]} */
export function landmarksOf({ scene, xs, ys }) {
  return [
    ...scene.floors.flatMap((floor) => [...floor.walkable, ...floor.obstacles].flat(2)),
    ...scene.stairs.flatMap((stairs) => stairs.ends),
    ...scene.places.flatMap((place) => place.region ?? (place.position ? [place.position] : [])),
    ...scene.objects.map(({ origin }) => /** @type {Point} */ ([origin[0], origin[1]])),
    ...Array.from(xs, (x, row) => /** @type {Point} */ ([x, ys[row]])),
  ];
}

/** Where there is neither ground nor a street, it stays transparent.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Frame} frame @param {number} floor */
export function drawGround(pen, camera, frame, floor) {
  const { scene } = frame;
  const { walkable, obstacles, relief } = scene.floors[floor];
  pen.reset();
  pen.lineJoin = "round";
  const streets = floor === 0 ? scene.streets : null;
  if (streets) drawBuildings(pen, camera, streets);
  pen.fillStyle = FLOOR_COLOUR;
  if (walkable.length === 0) pen.fillRect(0, 0, camera.width, camera.height);
  drawUnion(pen, camera, walkable, "source-over");
  if (relief) {
    drawRelief(pen, camera, scene, relief);
    pen.strokeStyle = WALL_COLOUR;
    for (const polygon of walkable) {
      camera.trace(pen, polygon);
      pen.stroke();
    }
  }
  drawGrid(pen, camera);
  drawPlaces(pen, camera, frame, floor);
  drawUnion(pen, camera, obstacles, "destination-out");
  if (streets) {
    drawRoadway(pen, camera, streets);
    // The roadway is an obstacle, but a road that is closed must show.
    drawPlaces(pen, camera, frame, floor, true);
  }
  for (const stairs of scene.stairs) if (stairs.floors.includes(floor)) drawStairs(pen, camera, stairs);
}

/** Paints just the ground, with its stairs.
 * @param {OffscreenCanvasRenderingContext2D} pen @param {Camera} camera @param {Scene} scene @param {number} floor */
export function fillWalkable(pen, camera, { floors, stairs }, floor) {
  const { walkable, obstacles } = floors[floor];
  /** @param {Polygon[]} polygons @param {GlobalCompositeOperation} operation */
  const fill = (polygons, operation) => {
    pen.globalCompositeOperation = operation;
    for (const polygon of polygons) {
      camera.trace(pen, polygon);
      pen.fill("evenodd");
    }
  };
  if (walkable.length === 0) pen.fillRect(0, 0, camera.width, camera.height);
  // Adding leaves no seam between two that touch.
  fill(walkable, "lighter");
  fill(obstacles, "destination-out");
  fill(stairs.filter((flight) => flight.floors.includes(floor)).map(stripOf), "lighter");
}

/** @param {Stairs} stairs @returns {Polygon} */
function stripOf({ ends: [[x, y], [toX, toY]], width }) {
  const half = width / 2 / Math.hypot(toX - x, toY - y);
  const [right, up] = [(y - toY) * half, (toX - x) * half];
  return [
    [
      [x + right, y + up],
      [toX + right, toY + up],
      [toX - right, toY - up],
      [x - right, y - up],
    ],
  ];
}

/** Filling after all the strokes leaves only the outline of the union.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Polygon[]} polygons
 * @param {"source-over" | "destination-out"} filling */
function drawUnion(pen, camera, polygons, filling) {
  pen.globalCompositeOperation = filling === "source-over" ? filling : "source-atop";
  pen.strokeStyle = WALL_COLOUR;
  pen.lineWidth = Math.min(Math.max(0.15 * camera.scale, 2 * camera.ratio), 5 * camera.ratio);
  for (const polygon of polygons) {
    camera.trace(pen, polygon);
    pen.stroke();
  }
  pen.globalCompositeOperation = filling;
  pen.fillStyle = pen.strokeStyle = FLOOR_COLOUR;
  pen.lineWidth = 1;
  for (const polygon of polygons) {
    camera.trace(pen, polygon);
    pen.fill("evenodd");
    // This hides the seam between two that only touch.
    if (filling === "source-over") pen.stroke();
  }
  pen.globalCompositeOperation = "source-over";
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera */
function drawGrid(pen, camera) {
  const spacing = roundLength((40 * camera.ratio) / camera.scale);
  const [left, top] = camera.pointAt(0, 0).map((metres) => Math.floor(metres / spacing) * spacing);
  const pixels = spacing * camera.scale;
  pen.globalCompositeOperation = "source-atop";
  pen.fillStyle = "#ffffff08";
  for (let x = camera.across(left); x < camera.width; x += pixels)
    pen.fillRect(Math.round(x), 0, 1, camera.height);
  for (let y = camera.down(top); y < camera.height; y += pixels)
    pen.fillRect(0, Math.round(y), camera.width, 1);
  pen.globalCompositeOperation = "source-over";
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Frame} frame @param {number} floor */
function drawPlaces(pen, camera, { scene, closed }, floor, isOnlyClosed = false) {
  pen.lineWidth = camera.ratio;
  scene.places.forEach(({ floor: own, region, position, isLandmark }, index) => {
    if (own !== floor || ((isLandmark || isOnlyClosed) && !closed.has(index))) return;
    [pen.fillStyle, pen.strokeStyle] = closed.has(index)
      ? ["#ff5f5638", "#ff5f56b0"]
      : ["#6cb8ff0b", "#6cb8ff38"];
    if (region) {
      camera.trace(pen, [region]);
      pen.fill();
      pen.stroke();
    }
    if (position) {
      const [[x, y], size] = [position, (5 * camera.ratio) / camera.scale];
      camera.trace(pen, [
        [
          [x - size, y],
          [x, y + size],
          [x + size, y],
          [x, y - size],
        ],
      ]);
      if (!closed.has(index)) pen.strokeStyle = "#6cb8ffa0";
      pen.stroke();
    }
  });
}

/** An escalator's treads point the way that it runs.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Stairs} stairs */
function drawStairs(pen, camera, { ends: [[x, y], [toX, toY]], width, isEscalator }) {
  const [length, half] = [Math.hypot(toX - x, toY - y) * camera.scale, (width / 2) * camera.scale];
  pen.save();
  pen.translate(camera.across(x), camera.down(y));
  pen.rotate(Math.atan2(y - toY, toX - x));
  pen.fillStyle = "#273246";
  pen.fillRect(0, -half, length, 2 * half);
  const tread = Math.max((isEscalator ? 0.8 : 0.35) * camera.scale, 4 * camera.ratio, length / 500);
  const tip = isEscalator ? Math.min(half / 2, tread) : 0;
  pen.beginPath();
  for (let along = 0; along + tip <= length; along += tread) {
    pen.moveTo(along, -half);
    pen.lineTo(along + tip, 0);
    pen.lineTo(along, half);
  }
  pen.lineWidth = camera.ratio;
  pen.strokeStyle = "#46567a";
  pen.stroke();
  pen.fillStyle = WALL_COLOUR;
  for (const side of [-half - camera.ratio, half]) pen.fillRect(0, side, length, camera.ratio);
  pen.restore();
}
