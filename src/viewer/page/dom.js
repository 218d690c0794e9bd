// Finds and makes elements. Whatever comes from a script goes in as text, never as markup.

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {string} id */
export function penOf(id) {
  return /** @type {CanvasRenderingContext2D} */ (
    /** @type {HTMLCanvasElement} */ (element(id)).getContext("2d")
  );
}

/** @param {string} tag @param {(Node | string)[]} children */
export function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Leaves an equal text alone, so that it can be selected. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Fills a `select`. What was chosen stays so, if it is still there. @param {string} id @param {string[]} names */
export function setOptions(id, names) {
  const chosen = control(id).value;
  control(id).replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

const THOUSANDS = new Intl.NumberFormat("en");

/** @param {number} count @param {string} [noun] */
export function counted(count, noun) {
  return THOUSANDS.format(count) + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");
}

/** Tells whether what something is drawn from has changed since it last asked. */
export class Watch {
  /** @type {unknown[]} */
  #last = [];

  /** @param {unknown[]} values */
  changed(...values) {
    const last = this.#last;
    this.#last = values;
    return values.some((value, index) => value !== last[index]);
  }
}

/** Buttons with a name and a count. They are kept while the list changes, so that a click is not lost.
 * @param {HTMLElement} list
 * @param {{name: string, count: number, isChosen: boolean, colour?: string, choose: () => void}[]} rows */
export function showRows(list, rows) {
  while (list.children.length > rows.length) list.lastChild?.remove();
  while (list.children.length < rows.length) list.append(make("button", make("i"), make("span"), make("b")));
  rows.forEach((row, index) => {
    const button = /** @type {HTMLElement} */ (list.children[index]);
    const [dot, name, count] = /** @type {HTMLCollectionOf<HTMLElement>} */ (button.children);
    if (row.colour) dot.style.background = row.colour;
    setText(name, row.name);
    setText(count, counted(row.count));
    button.ariaPressed = String(row.isChosen);
    button.onclick = row.choose;
  });
}
