// Turns dragging, pinching, the wheel and keys into moves of the camera, and a tap into a pick.

/** @import {Camera} from "./camera.js" */
/** @import {Point} from "./types.js" */

/** A press that moves further than this, in pixels of CSS, is no tap. */
export const TAP_SLACK = 5;

/** @param {HTMLElement} surface @param {Camera} camera @param {(isPan: boolean) => void} moved
 * @param {(at: Point) => void} tapped
 * @param {() => boolean} isDrawing While it is true, one finger or the main button neither pans nor taps. */
export function watchGestures(surface, camera, moved, tapped, isDrawing) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let travel = 0;
  /** @param {MouseEvent} event @returns {Point} */
  const pixelOf = (event) => [event.offsetX * camera.ratio, event.offsetY * camera.ratio];

  surface.onpointerdown = (event) => {
    if (event.button !== 0 && !isDrawing()) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    travel = pointers.size > 1 ? Infinity : 0;
  };
  surface.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((pixel) => pixel !== to);
    if (other) {
      const [before, after] = [from, to].map(([x, y]) => Math.hypot(x - other[0], y - other[1]) + 1);
      camera.zoom(after / before, ...other);
    } else if (isDrawing() && event.buttons === 1) {
      return;
    } else {
      camera.pan(to[0] - from[0], to[1] - from[1]);
    }
    travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
    moved(!other);
  };
  surface.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travel < TAP_SLACK * camera.ratio && !isDrawing())
      tapped(camera.pointAt(...pixelOf(event)));
  };
  surface.onpointercancel = (event) => pointers.delete(event.pointerId);
  surface.oncontextmenu = () => !isDrawing();
  surface.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoom(Math.exp(-pixels / 500), ...pixelOf(event));
    moved(false);
  };
}

/** @param {Record<string, () => void>} actions By key, in lower case if it is a letter. A control that has the focus keeps its own keys. */
export function watchKeys(actions) {
  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const owners = [" ", "Enter"].includes(event.key)
      ? "button, select, input:not(#timeline)"
      : "select, [type=number], [type=text], [type=radio]";
    const isArrow = event.key.startsWith("Arrow");
    const action =
      actions[
        isArrow && event.shiftKey
          ? `Shift+${event.key}`
          : event.key.length === 1
            ? event.key.toLowerCase()
            : event.key
      ];
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches(owners) || !action) return;
    event.preventDefault();
    action();
  });
}
