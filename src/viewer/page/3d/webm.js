// Puts encoded frames of video into a WebM file, as the Matroska specification lays it out.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {{milliseconds: number, isKey: boolean, bytes: Bytes}} Chunk */

/** Big-endian. @param {number} number @param {number} length */
function bytesOf(number, length) {
  return Uint8Array.from({ length }, (_, at) => Math.floor(number / 256 ** (length - 1 - at)) % 256);
}

/** An element, as its id, its size in eight bytes, and its contents.
 * @param {number} id @param {(number | string | Bytes | Bytes[])[]} contents @returns {Bytes[]} */
function ebml(id, ...contents) {
  const parts = contents.flatMap((it) =>
    typeof it === "number" ? bytesOf(it, 6) : typeof it === "string" ? new TextEncoder().encode(it) : it,
  );
  return [
    bytesOf(id, Math.ceil(id.toString(16).length / 2)),
    Uint8Array.of(1),
    bytesOf(lengthOf(parts), 7),
    ...parts,
  ];
}

/** @param {Bytes[]} parts */
function lengthOf(parts) {
  return parts.reduce((sum, part) => sum + part.length, 0);
}

/** Each cluster begins with a key frame, and none may be longer than 32 s.
 * @param {Chunk[]} chunks In VP8. @param {number} width @param {number} height @param {number} fps */
export function webmOf(chunks, width, height, fps) {
  const duration = new DataView(new ArrayBuffer(8));
  duration.setFloat64(0, (1000 * chunks.length) / fps);
  const info = ebml(
    0x1549a966,
    ebml(0x2ad7b1, 1e6),
    ebml(0x4489, new Uint8Array(duration.buffer)),
    ebml(0x4d80, "crowdc"),
    ebml(0x5741, "crowdc"),
  );
  const video = ebml(0xe0, ebml(0xb0, width), ebml(0xba, height));
  const track = [
    ebml(0xd7, 1),
    ebml(0x73c5, 1),
    ebml(0x83, 1),
    ebml(0x86, "V_VP8"),
    ebml(0x23e383, Math.round(1e9 / fps)),
    video,
  ];
  /** @type {Chunk[][]} */
  const runs = [];
  for (const chunk of chunks) {
    if (chunk.isKey) runs.push([]);
    runs.at(-1)?.push(chunk);
  }
  const clusters = runs.map((run) => {
    const start = run[0].milliseconds;
    const blocks = run.map(({ milliseconds, isKey, bytes }) =>
      ebml(
        0xa3,
        Uint8Array.of(0x81),
        bytesOf(milliseconds - start, 2),
        Uint8Array.of(isKey ? 0x80 : 0),
        bytes,
      ),
    );
    return ebml(0x1f43b675, ebml(0xe7, start), ...blocks);
  });
  const head = [...info, ...ebml(0x1654ae6b, ebml(0xae, ...track))];
  // The index comes before the clusters. Its size does not depend on the positions in it.
  const indexFrom = (/** @type {number} */ position) => {
    const points = clusters.map((cluster, at) => {
      const point = ebml(
        0xbb,
        ebml(0xb3, runs[at][0].milliseconds),
        ebml(0xb7, ebml(0xf7, 1), ebml(0xf1, position)),
      );
      position += lengthOf(cluster);
      return point;
    });
    return ebml(0x1c53bb6b, ...points);
  };
  const index = indexFrom(lengthOf(head) + lengthOf(indexFrom(0)));
  const header = ebml(0x1a45dfa3, ebml(0x4282, "webm"), ebml(0x4287, 2), ebml(0x4285, 2));
  return new Blob([...header, ...ebml(0x18538067, head, index, ...clusters)], { type: "video/webm" });
}
