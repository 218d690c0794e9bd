// The data that the page is given. `scene.rs` and `frame.rs` write it. Lengths are in metres.

/** @import {FigureData, Gesture, SetData} from "./3d/types.js" */

/** @typedef {[number, number]} Point */
/** @typedef {Point[][]} Polygon An outline, then its holes. */

/**
 * All that only an edit changes.
 * @typedef {object} Scene
 * @property {string} title
 * @property {number} dt
 * @property {Floor[]} floors
 * @property {Stairs[]} stairs
 * @property {Place[]} places
 * @property {Streets | null} streets
 * @property {SmartObject[]} objects
 * @property {{name: string, states: string[], children: {name: string, machine: number}[]}[]} machines
 * @property {string[]} groups
 * @property {string[]} emotions From the lowest to the highest.
 * @property {SetData} set
 * @property {FigureData[]} characters
 */

/** A landmark is one that has come with the streets.
 * @typedef {{name: string, floor: number, position: Point | null, region: Point[] | null, isLandmark: boolean}} Place */

/**
 * @typedef {object} Streets
 * @property {Polygon[]} roadway
 * @property {{paint: "asphalt" | "white" | "rail", width: number, points: number[][], dashes: number[] | null}[]} stripes
 * @property {Point[][]} buildings
 * @property {{position: number[], heading: Point, width: number}[]} stopLines
 */

/**
 * A vehicle, or one rigid part of a long one.
 * @typedef {object} Section
 * @property {number} id
 * @property {number} kind An index of the set's vehicles.
 * @property {number} look
 * @property {number} angle In radians from the x axis.
 * @property {number} x
 * @property {number} y
 * @property {number} height
 * @property {number} slope
 * @property {number} speed
 * @property {number} length
 * @property {number} width
 */

/**
 * @typedef {object} Floor
 * @property {number} number
 * @property {number} height
 * @property {boolean} isApart Whether it has only the roofs of a mesh.
 * @property {Relief | null} relief
 * @property {Polygon[]} walkable
 * @property {Polygon[]} obstacles
 */

/** Heights on a grid, row by row from the south.
 * @typedef {{origin: Point, side: number, columns: number, centimetres: (number | null)[]}} Relief */

/** @typedef {{name: string, floors: number[], ends: Point[], width: number, isEscalator: boolean}} Stairs */

/**
 * @typedef {object} SmartObject
 * @property {string} name
 * @property {string} type
 * @property {{name: string, isBoolean: boolean, value: number}[]} readings Its variables, with their first values.
 * @property {number[]} origin x, y and height, as it was placed.
 * @property {Point} axis
 * @property {{points: Point[], height: number, isFixed: boolean}[]} footprints
 * @property {{name: string, outline: Point[], base: number, place: number[], isFixed: boolean}[]} parts In its own coordinates.
 * @property {number} shapes How many it has.
 */

/**
 * @typedef {object} Pose
 * @property {number[]} travelled x, y and height.
 * @property {boolean[]} isOpen For each footprint.
 * @property {{isHidden: boolean, move: number[], turn: number[]}[]} parts Each is turned, and then moved from its place.
 * @property {number[]} shapes
 * @property {Map<number, number>} readings Those that differ from their first values.
 */

/**
 * A machine that is alive.
 * @typedef {object} Activity
 * @property {number} depth
 * @property {number} child Which of its parent's it is. Of the roots, 1 is from `direct`.
 * @property {number} machine
 * @property {number} state Or -1.
 * @property {boolean} isSuspended
 */

/**
 * What many agents have in common.
 * @typedef {object} Look
 * @property {number} floor The stairs count on from the last floor.
 * @property {number} radius
 * @property {{family: string, ordinal: number, emotion: number} | null} group
 * @property {Activity[]} activities Each parent before its children.
 * @property {number} figure 0 is the built-in one, and the characters follow.
 * @property {number} mood
 * @property {number} posture An index of the figure's actions, or -1.
 * @property {number} action Likewise.
 * @property {number} count How many have it.
 */

/**
 * How a live world stands, as `server/mod.rs` tells it.
 * @typedef {object} Status
 * @property {string | null} halt
 * @property {string | null} error
 * @property {boolean} canRewind
 * @property {boolean} isOver
 * @property {Palette | null} palette Null where nothing can be drawn.
 */

/**
 * @typedef {object} Palette
 * @property {string[]} objectTypes
 * @property {string[]} lines Those of the drawings that are in no file yet.
 * @property {string | null} file The scene's file, which the lines are written for.
 */

/**
 * An edit, as `session/drawing.rs` reads it.
 * @typedef {{kind: "place", name: string, floor: number, corners: Point[]}
 *   | {kind: "obstacle", floor: number, corners: Point[]}
 *   | {kind: "object", name: string, typeName: string, floor: number, position: Point, orientation: Point,
 *      settings: string}
 *   | {kind: "send", group: string, place: string, leaves: boolean}} Drawing
 */

/** @typedef {{scene: Scene, step: number, isRunning: boolean, population: number, bytes: Uint8Array}} Packed */

/**
 * The world at one step. Its agents are in the order of their ids.
 * @typedef {object} Frame
 * @property {Scene} scene
 * @property {number} step
 * @property {number} population
 * @property {Set<number>} closed Places.
 * @property {Map<number, Pose>} poses Of the objects that are not at rest.
 * @property {Look[]} looks
 * @property {Float64Array} ids
 * @property {Float64Array} xs
 * @property {Float64Array} ys
 * @property {Float32Array} heights
 * @property {Uint8Array} headings
 * @property {Float32Array} speeds Those of their own legs. They are negative backward.
 * @property {Float32Array} phases
 * @property {Map<number, Gesture>} gestures By id.
 * @property {Uint32Array} lookOf
 * @property {number[]} lights By stop line: 0 for red, 1 for amber and 2 for green.
 * @property {Section[]} sections In the order of their ids.
 */

/**
 * The world `share` of the way from `frame` to `next`. It has the agents of `frame`.
 * @typedef {{frame: Frame, next: Frame, share: number, xs: Float64Array, ys: Float64Array}} Moment
 */

export {};
