// Draws where agents have been in the last seconds.

/** @import {Camera} from "./camera.js" */
/** @import {Colour} from "./colours.js" */
/** @import {Reel} from "./reel.js" */
/** @import {Moment} from "./types.js" */

const TRAIL_SECONDS = 8;
/** With more agents in the picture, only every second, fourth, … id has one. */
const MOST_TRAILS = 1000;

/** The latest first. They lie on whole seconds, so that they need not be unpacked anew for each picture.
 * @param {Reel} reel @param {Moment} moment */
function pastFrames(reel, { frame, next, share }) {
  const second = 1 / frame.scene.dt;
  const now = Math.floor((frame.step + (next.step - frame.step) * share) / second);
  const indices = Array.from({ length: TRAIL_SECONDS }, (_, ago) => reel.indexAt((now - ago) * second));
  return [...new Set(indices)].map((index) => reel.frame(index));
}

/** @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Reel} reel @param {Moment} moment
 * @param {Uint32Array} inSight @param {(Colour | null)[]} colours */
export function drawTrails(pen, camera, reel, moment, inSight, colours) {
  const { ids, lookOf } = moment.frame;
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(inSight.length / MOST_TRAILS)));
  const heads = Array.from(
    inSight.filter((row) => ids[row] % every === 0),
    (row) => ({
      id: ids[row],
      x: moment.xs[row],
      y: moment.ys[row],
      colour: colours[lookOf[row]]?.css ?? "",
    }),
  );
  // Lines of one pixel are drawn many times faster than wider ones.
  pen.lineWidth = heads.length > 200 ? 1 : 1.5 * camera.ratio;
  pastFrames(reel, moment).forEach((past, age, all) => {
    /** @type {Map<string, Path2D>} */
    const paths = new Map();
    let row = 0;
    for (const head of heads) {
      while (row < past.ids.length && past.ids[row] < head.id) row++;
      if (past.ids[row] !== head.id || (past.xs[row] === head.x && past.ys[row] === head.y)) continue;
      const path = paths.get(head.colour) ?? new Path2D();
      paths.set(head.colour, path);
      path.moveTo(camera.across(head.x), camera.down(head.y));
      path.lineTo(camera.across((head.x = past.xs[row])), camera.down((head.y = past.ys[row])));
    }
    pen.globalAlpha = 0.75 * (1 - age / all.length);
    for (const [colour, path] of paths) {
      pen.strokeStyle = colour;
      pen.stroke(path);
    }
  });
  pen.globalAlpha = 1;
}
