// Draws one moment in 3D: first what the sun sees, for the shadows, and then what the camera does.

import { element } from "../dom.js";
import { UP, across, inner, matrixOf, plane, plus, unit } from "./algebra.js";
import { Crowd } from "./crowd.js";
import { Shader } from "./gl.js";
import { Scenery } from "./scenery.js";
import { FIGURE_VERTEX, LIT_FRAGMENT, SET_VERTEX, SHADOW_FRAGMENT, VEHICLE_VERTEX } from "./shaders.js";
import { Traffic } from "./traffic.js";
import { Troupe } from "./troupe.js";
/** @import {Lens} from "./lens.js" */
/** @import {Moment, Scene} from "../types.js" */

const SHADOW_TEXELS = 2048;
const HAZE = [0.8, 0.85, 0.91];
const SUN = [-0.45, 0.8, 0.4];

export class Renderer {
  crowd = new Crowd();
  /** @type {Scenery | null} */
  #scenery = null;
  /** @type {Traffic | null} */
  #traffic = null;

  /** @param {WebGL2RenderingContext} gl @param {() => void} changed */
  constructor(gl, changed) {
    this.gl = gl;
    this.changed = changed;
    const shaders = (/** @type {string} */ fragment) =>
      [SET_VERTEX, FIGURE_VERTEX, VEHICLE_VERTEX].map((vertex) => new Shader(gl, vertex, fragment));
    this.lit = shaders(LIT_FRAGMENT);
    this.shading = shaders(SHADOW_FRAGMENT);
    /** The built-in figure's, and then one for each character. */
    this.troupes = [new Troupe(gl, JSON.parse(element("figure").textContent ?? ""), changed)];
    this.shadows = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.shadows);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_TEXELS, SHADOW_TEXELS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.sunsView = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.sunsView);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.shadows, 0);
    gl.enable(gl.DEPTH_TEST);
  }

  /** It comes before `draw`. @param {Scene} scene */
  stage(scene) {
    if (this.#scenery?.scene === scene) return this.#scenery;
    for (const old of [this.#scenery, this.#traffic, ...this.troupes.splice(1)]) old?.dispose();
    this.#traffic = scene.streets && new Traffic(this.gl, scene);
    this.troupes.push(...scene.characters.map((data) => new Troupe(this.gl, data, this.changed)));
    return (this.#scenery = new Scenery(this.gl, scene));
  }

  /** The crowd must have been located for the moment. @param {Moment} moment @param {Lens} lens
   * @param {{ceiling: number, tints: number[], hidden: number, hasLowWalls: boolean}} options */
  draw(moment, lens, options) {
    const [{ gl, crowd, troupes }, scenery] = [this, this.stage(moment.frame.scene)];
    crowd.cast(moment, troupes, lens, options);
    scenery.arrange(moment, crowd.held, options.ceiling);
    this.#traffic?.arrange(moment, options.tints);
    const radius = options.hidden ? 25 : Math.max(6, 1.6 * lens.distance);
    const sun = unit(SUN);
    const toSun = sunsMatrix(
      sun,
      options.hidden ? plus(lens.eye, lens.forward, radius / 2) : lens.target,
      radius,
    );
    const visibility = 250 + 8 * (options.hidden ? 0 : lens.distance);
    const lighting = {
      eye: lens.eye,
      sun,
      haze: HAZE,
      toSun,
      shadowTexel: (2 * radius) / SHADOW_TEXELS,
      visibility,
    };

    for (const isLit of [false, true]) {
      const [set, figures, vehicles] = isLit ? this.lit : this.shading;
      gl.bindFramebuffer(gl.FRAMEBUFFER, isLit ? null : this.sunsView);
      gl.viewport(0, 0, isLit ? lens.width : SHADOW_TEXELS, isLit ? lens.height : SHADOW_TEXELS);
      gl.clearColor(HAZE[0], HAZE[1], HAZE[2], 1);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      for (const shader of [set, figures, vehicles]) {
        shader.set({ toScreen: isLit ? lens.toScreen : toSun, ...(isLit && lighting) });
        shader.bind("shadows", 0, isLit ? this.shadows : null);
      }
      scenery.draw(set, options.hasLowWalls);
      this.#traffic?.draw(vehicles);
      for (const troupe of troupes) troupe.draw(figures);
    }
  }
}

/** The sun's view of a ball. It moves by whole texels, so that shadows do not shimmer.
 * @param {number[]} sun @param {number[]} middle @param {number} radius */
function sunsMatrix(sun, middle, radius) {
  const [sideways, texel] = [unit(across(UP, sun)), (2 * radius) / SHADOW_TEXELS];
  const snapped = [sideways, across(sun, sideways)].map((axis) =>
    plane(axis, plus(middle, axis, -(inner(axis, middle) % texel)), 1 / radius),
  );
  return matrixOf([...snapped, plane(sun, middle, -1 / (2 * radius + 30)), [0, 0, 0, 1]]);
}
