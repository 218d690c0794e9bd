// Moves a drawn point to a corner of the plan that is near, or else to a grid.

import { roundLength } from "./camera.js";
/** @import {Camera} from "./camera.js" */
/** @import {Point, Scene} from "./types.js" */

/** How near the pointer must come to a corner, in pixels of CSS. */
const CORNER_REACH = 8;

/** @param {Scene} scene @param {number} floor @returns {Point[]} */
export function cornersOf({ floors, places }, floor) {
  const { walkable, obstacles } = floors[floor];
  const regions = places.flatMap((place) => (place.floor === floor && place.region) || []);
  return [...[...walkable, ...obstacles].flat(2), ...regions];
}

/** The index of the nearest corner within reach, or -1. @param {Camera} camera @param {Point[]} corners @param {Point} point */
export function cornerNear(camera, corners, [x, y]) {
  let [found, least] = [-1, (CORNER_REACH * camera.ratio) / camera.scale];
  corners.forEach((corner, index) => {
    const gap = Math.hypot(corner[0] - x, corner[1] - y);
    if (gap < least) [found, least] = [index, gap];
  });
  return found;
}

/** The grid is 0.1 m, or coarser where that would be less than a pixel.
 * @param {Camera} camera @param {Point[]} corners @param {Point} point
 * @param {boolean} isFree Whether to pass over the corners, and round only to 1 cm. @returns {Point} */
export function snap(camera, corners, point, isFree) {
  const spacing = isFree ? 0.01 : Math.max(0.1, roundLength(camera.ratio / camera.scale));
  const [x, y] = point.map((metres) => +(Math.round(metres / spacing) * spacing).toFixed(2));
  return (!isFree && corners[cornerNear(camera, corners, point)]) || [x, y];
}
