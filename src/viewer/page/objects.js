// Draws smart objects: their footprints, and their parts as the commands have moved them.

/** @import {Camera} from "./camera.js" */
/** @import {Moment, Point, Pose, Scene, SmartObject} from "./types.js" */

const PART_COLOUR = "#f0c674";
const LAMP_COLOURS = { red: "#ff5f56", green: "#4fdc7c", amber: "#ffb020" };

/** The nearest. @param {Scene} scene @param {number} height */
export function floorAt({ floors }, height) {
  const gap = (/** @type {number} */ floor) => Math.abs(floors[floor].height - height);
  return floors.reduce((best, _, floor) => (gap(floor) < gap(best) ? floor : best), 0);
}

/** @param {Moment} moment @param {number} index @returns {Pose} */
function poseAt({ frame, next, share }, index) {
  const { footprints, parts } = frame.scene.objects[index];
  const [from, to] = [frame, next].map(
    ({ poses }) =>
      poses.get(index) ?? {
        travelled: [0, 0, 0],
        isOpen: footprints.map(() => false),
        parts: parts.map(() => ({ isHidden: false, x: 0, y: 0, degrees: 0 })),
      },
  );
  const between = (/** @type {number} */ start, /** @type {number} */ end) => start + (end - start) * share;
  return {
    travelled: from.travelled.map((metres, axis) => between(metres, to.travelled[axis])),
    isOpen: from.isOpen,
    parts: from.parts.map(({ isHidden, x, y, degrees }, part) => {
      const end = to.parts[part];
      return { isHidden, x: between(x, end.x), y: between(y, end.y), degrees: between(degrees, end.degrees) };
    }),
  };
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Moment} moment @param {number} floor */
export function drawObjects(pen, camera, moment, floor) {
  const { scene } = moment.frame;
  pen.lineJoin = "round";
  scene.objects.forEach((object, index) => {
    const pose = poseAt(moment, index);
    pen.lineWidth = camera.ratio;
    object.footprints.forEach(({ points, height, isFixed }, footprint) => {
      const [right, up, rise] = isFixed ? [0, 0, 0] : pose.travelled;
      if (floorAt(scene, height + rise) !== floor) return;
      camera.trace(pen, [points.map(([x, y]) => [x + right, y + up])]);
      [pen.fillStyle, pen.strokeStyle] = pose.isOpen[footprint]
        ? ["#0000", "#a8874f50"]
        : ["#4a3f2c", "#a8874f"];
      pen.fill();
      pen.stroke();
    });
    if (floorAt(scene, object.origin[2] + pose.travelled[2]) === floor) drawParts(pen, camera, object, pose);
  });
}

/** Parts with no outline, such as lamps, are a row of dots. So is an object with nothing else to show.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {SmartObject} object @param {Pose} pose */
function drawParts(pen, camera, { origin, axis: [cos, sin], parts, footprints }, pose) {
  const [originX, originY] = [0, 1].map((axis) => origin[axis] + pose.travelled[axis]);
  /** @param {number} x @param {number} y @returns {Point} */
  const placed = (x, y) => [originX + x * cos - y * sin, originY + x * sin + y * cos];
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
  if (parts.length + footprints.length === 0) dot(placed(0, 0), PART_COLOUR);
  let along = -(parts.filter((part) => part.outline.length === 0).length + 1) / 2;
  pen.lineWidth = 1.5 * camera.ratio;
  parts.forEach(({ name, outline }, index) => {
    const { isHidden, x: right, y: up, degrees } = pose.parts[index];
    if (outline.length === 0) {
      const lamp = Object.entries(LAMP_COLOURS).find(([word]) =>
        name.toLowerCase().split("_").includes(word),
      );
      dot(placed(++along * 0.15 + right, up), isHidden ? "#ffffff14" : (lamp?.[1] ?? PART_COLOUR));
    } else if (!isHidden) {
      const [c, s] = [Math.cos, Math.sin].map((part) => part((degrees * Math.PI) / 180));
      camera.trace(pen, [outline.map(([x, y]) => placed(x * c - y * s + right, x * s + y * c + up))]);
      [pen.fillStyle, pen.strokeStyle] = [`${PART_COLOUR}28`, PART_COLOUR];
      pen.fill();
      pen.stroke();
    }
  });
}
