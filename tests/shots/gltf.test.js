// Gives the glTF that the command writes to Khronos's validator.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import validator from "gltf-validator";
import { CROWDC, script } from "../viewer/browser/browser.js";

const NOBODY = script("nobody.vic", "WALKABLE (0 0) (5 5)  GROUP g SIZE 0");
const FAR = script("far.vic", "far POSITION (500100 4000000)  GROUP g AT (500000 4000000) GOES TO far");
const SHOTS = [
  ["all.glb", "tests/shots/scene.vic"],
  ["embedded.gltf", "tests/shots/scene.vic", "--fps", "29.97", "--span", "2.5..6"],
  ["still.glb", "tests/shots/scene.vic", "--span", "3..3"],
  ["lift.glb", "examples/lift", "--duration", "30", "--fps", "7"],
  ["metro.glb", "examples/metro", "--duration", "20", "--fps", "2"],
  ["nobody.glb", NOBODY, "--steps", "2"],
  ["far.glb", FAR, "--duration", "3"],
];

for (const [name, ...options] of SHOTS) {
  test(`${name} is valid`, async () => {
    const path = script(name, "");
    execFileSync(CROWDC, ["run", ...options, "--gltf", path], { stdio: "pipe" });
    const { issues, info } = await validator.validateBytes(new Uint8Array(readFileSync(path)));
    const faults = issues.messages.filter((message) => message.severity < 2);
    assert.deepEqual(faults, []);
    assert.equal(info.hasSkins, name !== "nobody.glb");
  });
}
