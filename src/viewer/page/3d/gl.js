// Programs, meshes and tables of numbers on the graphics card.

import { fromBase64 } from "../replay.js";
/** @import {Packed} from "./types.js" */

/** A table is a texture this many texels wide, each of four floats. */
export const TABLE_WIDTH = 1024;

/** @param {Packed} packed */
export function floatsOf(packed) {
  return new Float32Array(fromBase64(packed).buffer);
}

/** @param {Packed} packed @param {number} vertices */
export function cornersIn(packed, vertices) {
  const { buffer } = fromBase64(packed);
  return vertices < 0xffff ? new Uint16Array(buffer) : new Uint32Array(buffer);
}

export class Shader {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /** @param {WebGL2RenderingContext} gl @param {string} vertex @param {string} fragment */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [kind, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, vertex],
      [gl.FRAGMENT_SHADER, fragment],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, `#version 300 es\nprecision highp float;\nprecision highp int;\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS)) {
      const logs = gl.getAttachedShaders(this.program)?.map((shader) => gl.getShaderInfoLog(shader));
      throw new Error(`${gl.getProgramInfoLog(this.program)} ${logs}`);
    }
  }

  /** @param {string} name */
  #locate(name) {
    if (!this.#locations.has(name)) this.#locations.set(name, this.gl.getUniformLocation(this.program, name));
    return this.#locations.get(name) ?? null;
  }

  /** Makes it the program in use. @param {Record<string, number | number[] | Float32Array>} uniforms */
  set(uniforms) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(uniforms)) {
      if (typeof value === "number") gl.uniform1f(this.#locate(name), value);
      else if (value.length === 3) gl.uniform3fv(this.#locate(name), value);
      else gl.uniformMatrix4fv(this.#locate(name), false, value);
    }
  }

  /** @param {string} name @param {number} slot @param {WebGLTexture | null} texture */
  bind(name, slot, texture) {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE0 + slot);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.uniform1i(this.#locate(name), slot);
  }
}

/** Vertices and their triangles. */
export class Geometry {
  /** @param {WebGL2RenderingContext} gl
   * @param {([Float32Array | Int8Array | Uint8Array, number] | null)[]} attributes By location, each with its size.
   * @param {Uint16Array | Uint32Array} corners */
  constructor(gl, attributes, corners) {
    this.gl = gl;
    this.array = gl.createVertexArray();
    this.count = corners.length;
    this.cornerType = corners instanceof Uint16Array ? gl.UNSIGNED_SHORT : gl.UNSIGNED_INT;
    gl.bindVertexArray(this.array);
    this.buffers = attributes.map((attribute, location) => {
      if (!attribute) return null;
      const [numbers, size] = attribute;
      const buffer = this.#upload(gl.ARRAY_BUFFER, numbers);
      const byte = numbers instanceof Int8Array ? gl.BYTE : gl.UNSIGNED_BYTE;
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, numbers instanceof Float32Array ? gl.FLOAT : byte, false, 0, 0);
      return buffer;
    });
    this.buffers.push(this.#upload(gl.ELEMENT_ARRAY_BUFFER, corners));
  }

  /** @param {number} target @param {ArrayBufferView} numbers */
  #upload(target, numbers) {
    const buffer = this.gl.createBuffer();
    this.gl.bindBuffer(target, buffer);
    this.gl.bufferData(target, numbers, this.gl.STATIC_DRAW);
    return buffer;
  }

  /** @param {number} firstVertex @param {Float32Array} positions */
  move(firstVertex, positions) {
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, this.buffers[0]);
    this.gl.bufferSubData(this.gl.ARRAY_BUFFER, 12 * firstVertex, positions);
  }

  draw(instances = 1, first = 0, count = this.count) {
    const { gl, cornerType } = this;
    gl.bindVertexArray(this.array);
    const offset = first * (cornerType === gl.UNSIGNED_INT ? 4 : 2);
    gl.drawElementsInstanced(gl.TRIANGLES, count, cornerType, offset, instances);
  }

  dispose() {
    this.gl.deleteVertexArray(this.array);
    for (const buffer of this.buffers) this.gl.deleteBuffer(buffer);
  }
}

/** Numbers that a shader looks up by fours. */
export class Table {
  /** @param {WebGL2RenderingContext} gl @param {number} texels */
  constructor(gl, texels) {
    const rows = Math.max(1, Math.ceil(texels / TABLE_WIDTH));
    this.gl = gl;
    this.numbers = new Float32Array(4 * TABLE_WIDTH * rows);
    this.texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, TABLE_WIDTH, rows);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  }

  /** Sends the first so many texels to the card. */
  upload(texels = this.numbers.length / 4) {
    const { gl } = this;
    const rows = Math.ceil(texels / TABLE_WIDTH);
    gl.bindTexture(gl.TEXTURE_2D, this.texture);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, TABLE_WIDTH, rows, gl.RGBA, gl.FLOAT, this.numbers);
  }

  dispose() {
    this.gl.deleteTexture(this.texture);
  }
}
