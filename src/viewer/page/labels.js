// Writes the names of places, stairs and objects where there is room, and the scale.

import { boundsOf, roundLength } from "./camera.js";
import { floorAt } from "./objects.js";
/** @import {Camera} from "./camera.js" */
/** @import {Point, Scene} from "./types.js" */

const MOST_LABELS = 300;
/** The places that have come with the streets are named from so many pixels to a metre. */
const LANDMARK_SCALE = 12;

/** @typedef {{text: string, points: Point[], colour: string, isBeside: boolean}} Label */

/** @param {Scene} scene @param {number} floor @param {boolean} hasLandmarks @returns {Label[]} */
function labelsOf(scene, floor, hasLandmarks) {
  const places = scene.places.filter((it) => it.floor === floor && (!it.isLandmark || hasLandmarks));
  const objects = scene.objects.filter(({ origin, footprints }) =>
    [origin, ...footprints.map((it) => [...it.points[0], it.height])].some(
      (spot) => floorAt(scene, spot) === floor,
    ),
  );
  const stairs = scene.stairs.filter((flight) => flight.floors.includes(floor));
  return [
    ...places.map(({ name, region, position }) => {
      return {
        text: name,
        points: region ?? (position ? [position] : []),
        colour: "#b4cdec",
        isBeside: !region,
      };
    }),
    ...objects.map(({ name, origin: [x, y], footprints }) => {
      const points = [/** @type {Point} */ ([x, y]), ...footprints.flatMap((footprint) => footprint.points)];
      return { text: name, points, colour: "#e2c088", isBeside: true };
    }),
    ...stairs.map(({ name, ends }) => ({ text: name, points: ends, colour: "#a5b1c7", isBeside: false })),
  ];
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Scene} scene @param {number} floor */
export function drawLabels(pen, camera, scene, floor) {
  const line = 14 * camera.ratio;
  setLettering(pen, camera);
  /** @type {{x: number, y: number, half: number}[]} */
  const taken = [];
  for (const { text, points, colour, isBeside } of labelsOf(
    scene,
    floor,
    camera.scale > LANDMARK_SCALE * camera.ratio,
  )) {
    const [left, bottom, right, top] = boundsOf(points);
    const x = camera.across((left + right) / 2);
    const isLow = (top - bottom) * camera.scale < 1.5 * line;
    const y = isBeside || isLow ? camera.down(bottom) + line : camera.down((bottom + top) / 2);
    if (!(x > 0 && x < camera.width && y > 0 && y < camera.height)) continue;
    const half = pen.measureText(text).width / 2;
    // A name waits until it is not much larger than what it names, or than 4 m.
    const room = Math.max(right - left, top - bottom, 4) * camera.scale;
    const isHidden = taken.some(
      (it) => Math.abs(it.y - y) < line && Math.abs(it.x - x) < it.half + half + line / 3,
    );
    if (half > room * 0.8 || isHidden) continue;
    pen.fillStyle = colour;
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    if (taken.push({ x, y, half }) === MOST_LABELS) break;
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera */
export function drawScale(pen, camera) {
  const { ratio } = camera;
  const metres = roundLength((60 * ratio) / camera.scale);
  const [x, y, length] = [16 * ratio, camera.height - 16 * ratio, metres * camera.scale];
  setLettering(pen, camera);
  pen.fillStyle = "#93a1b8";
  pen.fillRect(x, y, length, 2 * ratio);
  pen.fillText(
    metres < 1000 ? `${+metres.toPrecision(1)} m` : `${metres / 1000} km`,
    x + length / 2,
    y - 9 * ratio,
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera */
export function setLettering(pen, { ratio }) {
  pen.font = `${11 * ratio}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineJoin = "round";
  pen.lineWidth = 3 * ratio;
  pen.strokeStyle = "#0c1017d0";
}
