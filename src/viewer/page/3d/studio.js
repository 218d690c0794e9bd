// Saves what the 3D view shows, as a picture or as a film.

import { control, counted, element, setText } from "../dom.js";
import { webmOf } from "./webm.js";
/** @import {Chunk} from "./webm.js" */
/** @import {View} from "./view.js" */
/** @import {Reel} from "../reel.js" */

const FILM_FPS = 30;
const KEY_FRAME_GAP = 60;
const BITS_PER_PIXEL = 0.25;
const LONGEST_FILM = 300;

export class Studio {
  isFilming = false;

  /** @param {View} view @param {Reel} reel @param {() => number} stepShown @param {() => void} changed */
  constructor(view, reel, stepShown, changed) {
    this.view = view;
    this.reel = reel;
    element("save-picture").onclick = () => {
      view.draw(reel.moment(stepShown()));
      view.canvas.toBlob((blob) => blob && this.#offer(blob, "png"));
    };
    element("film").onsubmit = async (event) => {
      event.preventDefault();
      this.isFilming = !this.isFilming;
      if (!this.isFilming) return;
      setText(element("save-film"), "Stop");
      await this.#film().then(
        () => this.#say(""),
        (/** @type {Error} */ error) => this.#say(error.message),
      );
      this.isFilming = false;
      setText(element("save-film"), "Save film");
      changed();
    };
  }

  /** @param {string} text */
  #say(text) {
    setText(element("film-note"), text);
  }

  /** @param {Blob} blob @param {string} ending */
  #offer(blob, ending) {
    const name = (this.reel.frames[0].scene.title || "crowdc").replace(/\.\w+$/, "");
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(blob),
      download: `${name}.${ending}`,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  /** The first and the last second of the film. An empty field stands for that end of the timeline. */
  #span() {
    const { dt } = this.reel.frames[0].scene;
    const [first, last] = [this.reel.first * dt, this.reel.last * dt];
    const from = Math.max(control("film-from").value ? control("film-from").valueAsNumber : 0, first);
    const to = Math.min(control("film-to").value ? control("film-to").valueAsNumber : Infinity, last);
    if (!(from < to)) throw new Error(`Choose a span within ${first.toFixed(1)} to ${last.toFixed(1)} s.`);
    if (to - from > LONGEST_FILM) throw new Error(`A film has at most ${LONGEST_FILM} s.`);
    return [from, to];
  }

  /** Each frame is drawn for its own time, however long that takes. */
  async #film() {
    const [{ view, reel }, [from, to]] = [this, this.#span()];
    const { width, height } = view.canvas;
    const config = {
      codec: "vp8",
      width,
      height,
      framerate: FILM_FPS,
      bitrate: Math.round(BITS_PER_PIXEL * width * height * FILM_FPS),
    };
    if (!("VideoEncoder" in globalThis) || !(await VideoEncoder.isConfigSupported(config)).supported)
      throw new Error("This browser cannot encode VP8 video.");
    /** @type {Chunk[]} */
    const chunks = [];
    const output = (/** @type {EncodedVideoChunk} */ chunk) => {
      const bytes = new Uint8Array(chunk.byteLength);
      chunk.copyTo(bytes);
      chunks.push({ milliseconds: Math.round(chunk.timestamp / 1000), isKey: chunk.type === "key", bytes });
    };
    // An error closes the encoder, so the next call of it throws.
    const encoder = new VideoEncoder({ output, error: () => {} });
    encoder.configure(config);
    const frames = Math.max(1, Math.round((to - from) * FILM_FPS));
    for (let number = 0; number < frames && this.isFilming; number++) {
      view.draw(reel.moment((from + number / FILM_FPS) / reel.frames[0].scene.dt));
      const frame = new VideoFrame(view.canvas, { timestamp: (1e6 * number) / FILM_FPS });
      encoder.encode(frame, { keyFrame: number % KEY_FRAME_GAP === 0 });
      frame.close();
      this.#say(`Frame ${counted(number + 1)} of ${counted(frames)}`);
      do await new Promise((done) => setTimeout(done));
      while (encoder.encodeQueueSize > 2);
    }
    await encoder.flush();
    encoder.close();
    if (this.isFilming) this.#offer(webmOf(chunks, width, height, FILM_FPS), "webm");
  }
}
