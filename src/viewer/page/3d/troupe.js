// Draws all the people whom one figure plays, as instances of its meshes.

import { fromBase64 } from "../replay.js";
import { Figure, Posture } from "./figure.js";
import { MOST_ACTORS } from "./actor.js";
import { Geometry, Table, cornersIn, floatsOf } from "./gl.js";
/** @import {Shader} from "./gl.js" */
/** @import {BatchData, FigureData} from "./types.js" */

/** An instance is the position, the yaw, the scale, the first texel of the pose, that of the outfit, and the tint. */
const INSTANCE_NUMBERS = 8;
const [PLACEMENT, PERSON] = [5, 6];

/** The people of one build at one level of detail. */
class Rank {
  numbers = new Float32Array(64 * INSTANCE_NUMBERS);
  count = 0;

  /** @param {WebGL2RenderingContext} gl @param {BatchData[]} batches */
  constructor(gl, batches) {
    this.buffer = gl.createBuffer();
    this.batches = batches.map((data) => {
      const positions = floatsOf(data.positions);
      const geometry = new Geometry(
        gl,
        [
          [positions, 3],
          [new Int8Array(fromBase64(data.normals).buffer), 4],
          [fromBase64(data.joints), 4],
          [fromBase64(data.weights), 4],
          data.uvs === null ? null : [floatsOf(data.uvs), 2],
        ],
        cornersIn(data.triangles, positions.length / 3),
      );
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
      for (const location of [PLACEMENT, PERSON]) {
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(
          location,
          4,
          gl.FLOAT,
          false,
          4 * INSTANCE_NUMBERS,
          16 * (location - PLACEMENT),
        );
        gl.vertexAttribDivisor(location, 1);
      }
      return { geometry, image: data.image, isCutOut: data.isCutOut };
    });
  }
}

export class Troupe {
  #actors = 0;

  /** @param {WebGL2RenderingContext} gl @param {FigureData} data @param {() => void} loaded It is called for each image. */
  constructor(gl, data, loaded) {
    this.gl = gl;
    const figure = (this.figure = new Figure(data));
    /** The texels of one pose. */
    this.size = 2 * figure.joints;
    this.ranks = data.builds.map((levels) => levels.map((batches) => new Rank(gl, batches)));
    this.live = new Table(gl, MOST_ACTORS * this.size);
    this.baked = new Table(gl, figure.frames * this.size);
    const pose = new Posture(figure);
    for (const clip of figure.clips) {
      for (let frame = 0; frame < clip.frames; frame++) {
        pose.mix(clip, frame / (clip.frames - 1), 1);
        pose.skin(this.baked.numbers, 4 * this.size * (clip.firstFrame + frame));
      }
    }
    this.baked.upload();

    const colours = data.outfits.map((outfit) => floatsOf(outfit.colours));
    this.materials = colours[0].length / 3;
    this.palette = new Table(gl, colours.length * this.materials);
    colours
      .flatMap((own) => [...own])
      .forEach((part, at) => (this.palette.numbers[at + Math.floor(at / 3)] = part));
    this.palette.upload();
    this.images = data.images.map((packed) => textureOf(gl, fromBase64(packed), loaded));
  }

  clear() {
    this.#actors = 0;
    for (const levels of this.ranks) for (const rank of levels) rank.count = 0;
  }

  /** Gives the frame for `add` that shows a pose of its own, at level 0. @param {Posture} pose */
  addPose(pose) {
    pose.skin(this.live.numbers, 4 * this.size * this.#actors);
    return this.#actors++;
  }

  /** @param {number} id @param {number} level @param {number} frame @param {number} x @param {number} y @param {number} z
   * @param {number} yaw @param {number} scale @param {number} tint */
  add(id, level, frame, x, y, z, yaw, scale, tint) {
    const { outfits } = this.figure.data;
    const outfit = id % outfits.length;
    const rank = this.ranks[outfits[outfit].build][level];
    const at = INSTANCE_NUMBERS * rank.count++;
    if (at === rank.numbers.length) {
      const longer = new Float32Array(2 * at);
      longer.set(rank.numbers);
      rank.numbers = longer;
    }
    const { numbers } = rank;
    numbers[at] = x;
    numbers[at + 1] = y;
    numbers[at + 2] = z;
    numbers[at + 3] = yaw;
    numbers[at + 4] = scale;
    numbers[at + 5] = frame * this.size;
    numbers[at + 6] = outfit * this.materials;
    numbers[at + 7] = tint;
  }

  upload() {
    const { gl } = this;
    if (this.#actors > 0) this.live.upload(this.#actors * this.size);
    for (const { buffer, numbers, count } of this.ranks.flat().filter((rank) => rank.count > 0)) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STREAM_DRAW, 0, count * INSTANCE_NUMBERS);
    }
  }

  /** @param {Shader} shader */
  draw(shader) {
    // Of the built-in figure only the top is tinted.
    shader.set({ tintedMaterials: this.figure.data.isBuiltIn ? 1 : this.materials, hasTiles: 0 });
    shader.bind("palette", 2, this.palette.texture);
    for (const levels of this.ranks) {
      levels.forEach(({ batches, count }, level) => {
        if (count === 0) return;
        shader.bind("poses", 1, (level === 0 ? this.live : this.baked).texture);
        for (const { geometry, image, isCutOut } of batches) {
          shader.set({ hasImage: Number(image !== null), isCutOut: Number(isCutOut) });
          shader.bind("image", 3, image === null ? this.palette.texture : this.images[image]);
          geometry.draw(count);
        }
      });
    }
  }

  dispose() {
    for (const table of [this.live, this.baked, this.palette]) table.dispose();
    for (const image of this.images) this.gl.deleteTexture(image);
    for (const { buffer, batches } of this.ranks.flat()) {
      this.gl.deleteBuffer(buffer);
      for (const { geometry } of batches) geometry.dispose();
    }
  }
}

/** It is white until the image has been decoded, and stays so if that fails.
 * @param {WebGL2RenderingContext} gl @param {Uint8Array<ArrayBuffer>} bytes @param {() => void} loaded */
function textureOf(gl, bytes, loaded) {
  const texture = gl.createTexture();
  const fill = (/** @type {TexImageSource} */ image) => {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
  };
  fill(new ImageData(new Uint8ClampedArray(4).fill(255), 1));
  createImageBitmap(new Blob([bytes]), { premultiplyAlpha: "none" })
    .then((image) => gl.isTexture(texture) && fill(image))
    .then(loaded, loaded);
  return texture;
}
