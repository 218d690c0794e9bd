// The WebSocket to a live world: frames come in, and the shell's commands go out.

import { skim } from "./frame.js";
/** @import {Reel} from "./reel.js" */
/** @import {Drawing, Scene, Status} from "./types.js" */

/** @typedef {{ok: boolean, output: string, notes: string}} Answer */

/** @type {Answer} */
const UNANSWERED = { ok: false, output: "", notes: "crowdc has ended." };

export class Link {
  /** @type {"connecting" | "open" | "closed"} */
  state = "connecting";
  /** @type {Status} */
  status = { halt: null, error: null, canRewind: false, isOver: false, palette: null };
  #socket = new WebSocket(`ws://${location.host}/view${location.search}`);
  /** @type {Map<number, (answer: Answer) => void>} */
  #waiting = new Map();
  #lastId = 0;
  /** @type {Scene | null} */
  #scene = null;
  #sceneBytes = 0;

  /** @param {Reel} reel @param {(isRunning: boolean) => void} arrived @param {() => void} changed */
  constructor(reel, arrived, changed) {
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => {
      this.state = "open";
      // A paused world is shown only after a command.
      this.ask("");
      changed();
    };
    this.#socket.onclose = () => {
      this.state = "closed";
      for (const resolve of this.#waiting.values()) resolve(UNANSWERED);
      changed();
    };
    this.#socket.onmessage = ({ data }) => {
      if (typeof data === "string") {
        this.#read(reel, data);
        return changed();
      }
      const packed = skim(/** @type {Scene} */ (this.#scene), new Uint8Array(data));
      reel.add(packed, this.#sceneBytes);
      this.#sceneBytes = 0;
      // This asks for the next.
      this.#socket.send(new ArrayBuffer(0));
      arrived(packed.isRunning);
    };
  }

  /** @param {Reel} reel @param {string} text */
  #read(reel, text) {
    /** @type {{scene: Scene} | {rewound: number} | {status: Status} | (Answer & {id: number})} */
    const message = JSON.parse(text);
    if ("scene" in message) {
      [this.#scene, this.#sceneBytes] = [message.scene, text.length];
    } else if ("status" in message) {
      this.status = message.status;
    } else if ("rewound" in message) {
      reel.forgetFrom(message.rewound + 1);
    } else {
      this.#waiting.get(message.id)?.(message);
      this.#waiting.delete(message.id);
    }
  }

  /** @param {string} input What one would type in the shell. */
  ask(input) {
    return this.#request({ input });
  }

  /** A drawing travels as data, so no name in it can be read as a command. @param {Drawing} drawing */
  draw(drawing) {
    return this.#request({ drawing });
  }

  /** @param {{input: string} | {drawing: Drawing}} request @returns {Promise<Answer>} */
  #request(request) {
    if (this.state !== "open") return Promise.resolve(UNANSWERED);
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ id, ...request }));
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}
