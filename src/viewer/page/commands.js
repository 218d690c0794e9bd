// The buttons that drive a live world, and the line that says how it stands.

import { control, element, setText } from "./dom.js";
/** @import {Link} from "./link.js" */
/** @import {Timeline} from "./timeline.js" */

/**
 * @param {Link} link @param {Timeline} timeline
 * @returns {(isRunning: boolean) => void} To be told of each frame.
 */
export function watchCommands(link, timeline) {
  const notice = element("notice");
  /** @param {string} input */
  const command = async (input) => {
    const { ok, notes } = await link.ask(input);
    setText(notice, notes.trimEnd());
    notice.hidden = ok;
    if (ok) timeline.go("following", timeline.reel.last);
    return ok;
  };
  for (const name of ["run", "pause", "step"]) element(name).onclick = () => command(`:${name}`);
  element("rewind").onclick = () => command(`:rewind ${timeline.reel.last - Math.floor(timeline.step)}`);
  notice.onclick = () => (notice.hidden = true);
  let wasRunning = false;
  return (isRunning) => {
    if (isRunning && !wasRunning) notice.hidden = true;
    // The answer to no input tells of an error that has stopped the run.
    if (wasRunning && !isRunning) {
      void link.ask("").then(({ ok, notes }) => {
        if (ok || link.state !== "open") return;
        setText(notice, notes.trimEnd());
        notice.hidden = false;
      });
    }
    wasRunning = isRunning;
  };
}

/** @param {Link} link @param {Timeline} timeline */
export function showCommands({ state }, { reel, step }) {
  const isRunning = reel.frames.at(-1)?.isRunning ?? false;
  const texts = {
    connecting: "Connecting…",
    open: isRunning ? "Live, running" : "Live, paused",
    closed: "Ended",
  };
  setText(element("status"), texts[state]);
  element("commands").hidden = state !== "open";
  control("run").disabled = control("step").disabled = isRunning;
  control("pause").disabled = !isRunning;
  // How far back a step lies is known only while the world stands still.
  control("rewind").disabled = isRunning || step >= reel.last;
}
