// The data that the 3D view is given. `figures.rs`, `set.rs` and `gestures.rs` write it. Here y is up, and −z is the
// plan's y. A figure faces +z, and at rest none of its joints is turned. A `Packed` is Base64 of little-endian numbers.

/** @typedef {string} Packed */
/** @typedef {number[]} Vector x, y and z. */
/** @typedef {number[]} Turn A quaternion, with the real part last. */
/** @typedef {{turn: Turn, at: Vector}} Placement */

/** @typedef {{seconds: number, frames: number, rotations: Packed, offsets: Packed}} ClipData */
/** @typedef {{contact: Vector, rotations: [number, Turn][]}} Grip */
/** @typedef {{upper: number, lower: number, end: number, ahead: Vector, grips: Grip[]}} Arm */
/** @typedef {{joint: number, neck: number | null, eyes: Vector, mouth: Vector}} Head */

/**
 * Triangles that share a texture.
 * @typedef {object} BatchData
 * @property {number | null} image
 * @property {boolean} isCutOut
 * @property {Packed} positions
 * @property {Packed} normals The fourth byte of each is the index of a material.
 * @property {Packed} joints
 * @property {Packed} weights
 * @property {Packed | null} uvs
 * @property {Packed} triangles
 */

/**
 * @typedef {object} FigureData
 * @property {boolean} isBuiltIn
 * @property {number[]} parents Or -1.
 * @property {Packed} offsets
 * @property {number[]} sliding The joints whose offsets a clip has.
 * @property {boolean[]} isUpper
 * @property {number | null} spine
 * @property {Head | null} head
 * @property {(Arm | null)[]} arms
 * @property {BatchData[][][]} builds For each, by level of detail.
 * @property {Packed[]} images
 * @property {{build: number, scale: number, colours: Packed}[]} outfits
 * @property {number[]} statures
 * @property {ClipData[]} stances
 * @property {{speed: number, clip: ClipData}[]} gaits
 * @property {{slope: number, gait: {speed: number, clip: ClipData}}[]} slopes
 * @property {{clip: ClipData, isOnce: boolean, isPosture: boolean}[]} actions
 * @property {ClipData | null} moods
 * @property {number | null} crouching
 */

/** @typedef {{colour: number[], positions: Packed, normals: Packed, triangles: Packed}} SolidData */

/**
 * @typedef {object} PropData
 * @property {"footprint" | "part" | "shape"} kind
 * @property {number} index
 * @property {SolidData} solid
 * @property {Vector} centre
 * @property {boolean} isOnlyHeld
 * @property {Packed[]} frames
 */

/**
 * @typedef {object} SetData
 * @property {number[]} origin The point of the plan that lies at the origin.
 * @property {{solid: SolidData, storey: number, isWall: boolean, isTiled: boolean}[]} pieces
 * @property {PropData[][]} models
 * @property {number[]} modelOf By object.
 * @property {{name: string, length: number, width: number, paint: SolidData, trim: SolidData, colours: number[][]}[]} vehicles
 */

/**
 * What one hand does. Times are in seconds, and a point is from the body's position.
 * @typedef {object} Hand
 * @property {{target: "point" | "mouth" | "ahead", grip: number, start: number, length: number, point: Vector} | null} reach
 * @property {{object: number, part: number} | null} holds
 */

/** @typedef {{start: number, length: number, gaze: Vector | null, hands: Hand[]}} Gesture A length of 0 is not known. */

/**
 * One body at one moment.
 * @typedef {object} Cue
 * @property {number} time
 * @property {Vector} at
 * @property {number} yaw
 * @property {number} scale
 * @property {number} speed It is negative for one who walks backward.
 * @property {number} slope
 * @property {number} phase
 * @property {number} mood
 * @property {number} posture An index of the figure's actions, or -1.
 * @property {number} action Likewise.
 * @property {Gesture | undefined} gesture Its points are in the world.
 */

export {};
