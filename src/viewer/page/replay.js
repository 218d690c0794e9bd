// Reads the frames that `replay.rs` has put in the document.

import { counted, element, setText } from "./dom.js";
import { skim } from "./frame.js";
/** @import {Reel} from "./reel.js" */
/** @import {Scene} from "./types.js" */

/** Gives a line that describes the replay, or null if the page is live. @param {Reel} reel */
export function loadReplay(reel) {
  /** @type {Scene | null} */
  let scene = null;
  let stride = 0;
  let ending = "";
  for (const holder of document.querySelectorAll("script[data-kind]")) {
    const [kind, text] = [holder.getAttribute("data-kind"), holder.textContent ?? ""];
    if (kind === "stride") stride = Number(text);
    if (kind === "error") {
      ending = ", stopped by an error";
      setText(element("notice"), JSON.parse(text));
      element("notice").hidden = false;
    }
    if (kind === "scene") scene = JSON.parse(text);
    if (kind === "frame" && scene) reel.add(skim(scene, fromBase64(text)), 0);
    holder.remove();
  }
  if (stride === 0) return null;
  if (!scene) return "Replay of no steps";
  const thinning = stride > 1 ? `, thinned to one frame in ${counted(stride)}` : "";
  return `Replay of ${counted(reel.last - reel.first, "step")}${thinning}${ending}`;
}

/** @param {string} text */
export function fromBase64(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}
