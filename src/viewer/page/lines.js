// Lists the `.vic` lines of the drawings that are in no file yet.

import { Watch, element, make, setText } from "./dom.js";
/** @import {Link} from "./link.js" */

const COPIED_MS = 1500;

export class KeptLines {
  #shown = new Watch();

  /** @param {Link} link */
  constructor(link) {
    this.link = link;
    element("undo").onclick = () => link.ask(":undo");
    element("copy").onclick = () => this.#copy();
  }

  /** With a line feed at each end, it can be pasted after a last line that has none. */
  get text() {
    return ["", ...(this.link.status.palette?.lines ?? []), ""].join("\n");
  }

  /** They outlast a lost connection, as the only copy that is left. */
  show() {
    const { lines = [], file = null } = this.link.status.palette ?? {};
    element("undo").hidden = this.link.state !== "open";
    if (!this.#shown.changed(this.text, file)) return;
    element("lines-section").hidden = lines.length === 0;
    setText(element("lines-file"), `Add them to ${file ?? "a .vic file"}.`);
    element("lines").replaceChildren(...lines.map(lineBox));
    element("lines").scrollTop = element("lines").scrollHeight;
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText(this.text);
      setText(element("copy"), "Copied");
    } catch {
      getSelection()?.selectAllChildren(element("lines"));
      setText(element("copy"), "Press Ctrl-C");
    }
    setTimeout(() => setText(element("copy"), "Copy"), COPIED_MS);
  }
}

/** A long line wraps between its points, and never in one. @param {string} line */
function lineBox(line) {
  const pieces = line.split(/(\(.*?\))/);
  return make("div", ...pieces.map((piece, index) => (index % 2 ? make("span", piece) : piece)));
}
