// Draws smart objects: their footprints, and their parts as the commands have moved them.

import { NO_TURN, blend, plus, rotate, toward } from "./3d/algebra.js";
import { boundsOf } from "./camera.js";
import { heightAt } from "./relief.js";
/** @import {Camera} from "./camera.js" */
/** @import {Moment, Point, Pose, Scene, SmartObject} from "./types.js" */

const PART_COLOUR = "#f0c674";
/** An object that has risen or sunk is on a floor within this many metres of its height. */
const LEVEL = 0.5;
const LAMP_COLOURS = { red: "#ff5f56", green: "#4fdc7c", amber: "#ffb020" };

/** The one whose ground is nearest above or below. @param {Scene} scene @param {number[]} spot x, y and height. */
export function floorAt({ floors }, spot) {
  const gaps = floors.map((floor) => Math.abs(heightAt(floor, spot) - spot[2]));
  return gaps.reduce((best, gap, floor) => (gap < gaps[best] || Number.isNaN(gaps[best]) ? floor : best), 0);
}

/** Whether something that was placed at that spot, and has risen so far, is on a floor.
 * @param {Scene} scene @param {number} floor @param {number[]} spot @param {number} rise */
function isOn(scene, floor, [x, y, height], rise) {
  const home = floorAt(scene, [x, y, height]);
  const [from, to] = [home, floor].map((index) => heightAt(scene.floors[index], [x, y]));
  if (rise === 0) return home === floor;
  return Math.abs(from + rise - to) <= LEVEL && floorAt(scene, [x, y, from + rise]) === floor;
}

/** @param {Moment} moment @param {number} index @returns {Pose} */
export function poseAt({ frame, next, share }, index) {
  const { footprints, parts, shapes } = frame.scene.objects[index];
  const [from, to] = [frame, next].map(
    ({ poses }) =>
      poses.get(index) ?? {
        travelled: [0, 0, 0],
        isOpen: footprints.map(() => false),
        parts: parts.map(() => ({ isHidden: false, move: [0, 0, 0], turn: NO_TURN })),
        shapes: Array.from({ length: shapes }, () => 0),
        readings: new Map(),
      },
  );
  const between = (/** @type {number} */ start, /** @type {number} */ end) => start + (end - start) * share;
  return {
    travelled: from.travelled.map((metres, axis) => between(metres, to.travelled[axis])),
    isOpen: from.isOpen,
    readings: from.readings,
    parts: from.parts.map(({ isHidden, move, turn }, part) => {
      const end = to.parts[part];
      return { isHidden, move: toward(move, end.move, share), turn: blend(turn, end.turn, share) };
    }),
    shapes: from.shapes.map((value, shape) => between(value, to.shapes[shape])),
  };
}

/** Its footprints on a floor, where they now are.
 * @param {Scene} scene @param {SmartObject} object @param {Pose} pose @param {number} floor */
function footprintsOn(scene, { footprints }, { travelled, isOpen }, floor) {
  return footprints.flatMap(({ points, height, isFixed }, index) => {
    const [right, up, rise] = isFixed ? [0, 0, 0] : travelled;
    const ring = points.map(([x, y]) => /** @type {Point} */ ([x + right, y + up]));
    return isOn(scene, floor, [...points[0], height], rise) ? [{ ring, isFixed, isOpen: isOpen[index] }] : [];
  });
}

/** A box round all that a floor shows of an object. Its sides are infinite if that is nothing.
 * @param {Moment} moment @param {number} index @param {number} floor */
function boxOf(moment, index, floor) {
  const { scene } = moment.frame;
  const [object, pose] = [scene.objects[index], poseAt(moment, index)];
  const points = footprintsOn(scene, object, pose, floor).flatMap(({ ring }) => ring);
  const [[x, y], [right, up, rise], [cos, sin]] = [object.origin, pose.travelled, object.axis];
  if (isOn(scene, floor, object.origin, rise)) {
    for (const [along, aside] of [
      [0, 0],
      ...object.parts.flatMap((part) => part.outline.map((corner) => plus([...corner, 0], part.place))),
    ])
      points.push([x + right + along * cos - aside * sin, y + up + along * sin + aside * cos]);
  }
  return boundsOf(points);
}

/** The nearest within reach. @param {Moment} moment @param {number} floor @param {Point} point @param {number} reach */
export function objectAt(moment, floor, [x, y], reach) {
  const gaps = moment.frame.scene.objects.map(({ name }, index) => {
    const [left, bottom, right, top] = boxOf(moment, index, floor);
    return { name, gap: Math.max(0, left - x, x - right, bottom - y, y - top) };
  });
  return gaps.filter(({ gap }) => gap <= reach).sort((a, b) => a.gap - b.gap)[0];
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Moment} moment @param {number} floor
 * @param {string} chosen */
export function drawObjects(pen, camera, moment, floor, chosen) {
  const { scene } = moment.frame;
  pen.lineJoin = "round";
  scene.objects.forEach((object, index) => {
    const pose = poseAt(moment, index);
    const isHere = isOn(scene, floor, object.origin, pose.travelled[2]);
    pen.lineWidth = camera.ratio;
    for (const { ring, isFixed, isOpen } of footprintsOn(scene, object, pose, floor)) {
      camera.trace(pen, [ring]);
      // A shaft is dark while its car is away.
      const filling = isFixed && !isHere ? "#0c1017" : "#4a3f2c";
      [pen.fillStyle, pen.strokeStyle] = isOpen ? ["#0000", "#a8874f50"] : [filling, "#a8874f"];
      pen.fill();
      pen.stroke();
    }
    const standsHere = (/** @type {number} */ rise) =>
      floorAt(scene, plus(object.origin, [0, 0, rise])) === floor;
    drawParts(pen, camera, object, pose, (part) => (part.isFixed ? standsHere(part.place[2]) : isHere));
    if (object.name === chosen) drawFrame(pen, camera, boxOf(moment, index, floor));
  });
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {number[]} box */
function drawFrame(pen, camera, [left, bottom, right, top]) {
  const margin = 5 * camera.ratio;
  const [width, height] = [right - left, top - bottom].map((side) => side * camera.scale + 2 * margin);
  [pen.strokeStyle, pen.lineWidth] = ["#fff", 2 * camera.ratio];
  pen.strokeRect(camera.across(left) - margin, camera.down(top) - margin, width, height);
}

/** Parts with no outline, such as lamps, are a row of dots. So is an object with nothing else to show.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {SmartObject} object @param {Pose} pose
 * @param {(part: {isFixed: boolean, place: number[]}) => boolean} isHere */
function drawParts(pen, camera, { origin, axis: [cos, sin], parts, footprints }, pose, isHere) {
  /** @param {number[]} own @returns {Point} */
  const placed = ([x, y], isFixed = false) => {
    const [originX, originY] = plus(origin, pose.travelled, Number(!isFixed));
    return [originX + x * cos - y * sin, originY + x * sin + y * cos];
  };
  /** @param {Point} point @param {string} colour */
  const dot = ([x, y], colour) => {
    pen.beginPath();
    pen.arc(
      camera.across(x),
      camera.down(y),
      Math.max(0.06 * camera.scale, 1.5 * camera.ratio),
      0,
      2 * Math.PI,
    );
    pen.fillStyle = colour;
    pen.fill();
  };
  if (parts.length + footprints.length === 0 && isHere({ isFixed: false, place: [] }))
    dot(placed([0, 0]), PART_COLOUR);
  let along = -(parts.filter((part) => part.outline.length === 0).length + 1) / 2;
  pen.lineWidth = 1.5 * camera.ratio;
  parts.forEach((part, index) => {
    const [{ name, outline, base, isFixed }, { isHidden, move, turn }] = [part, pose.parts[index]];
    if (!isHere(part)) return;
    if (outline.length === 0) {
      const lamp = Object.entries(LAMP_COLOURS).find(([word]) =>
        name.toLowerCase().split("_").includes(word),
      );
      dot(placed(plus(move, [++along * 0.15, 0, 0])), isHidden ? "#ffffff14" : (lamp?.[1] ?? PART_COLOUR));
    } else if (!isHidden) {
      const moved = outline.map((corner) => plus(plus(rotate(turn, [...corner, base]), move), part.place));
      camera.trace(pen, [moved.map((corner) => placed(corner, isFixed))]);
      [pen.fillStyle, pen.strokeStyle] = [`${PART_COLOUR}28`, PART_COLOUR];
      pen.fill();
      pen.stroke();
    }
  });
}
