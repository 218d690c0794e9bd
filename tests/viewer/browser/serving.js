// Starts the commands that serve a live page.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { CROWDC } from "./browser.js";
import { YARD } from "./visiting.js";
/** @import {TestContext} from "node:test" */

/** Starts the command, and waits for the address that it prints.
 * @param {TestContext} context @param {string[]} options */
export async function serve(context, options, input = "") {
  const child = spawn(CROWDC, options, { env: { ...process.env, CLICOLOR_FORCE: "1" } });
  context.after(() => child.kill());
  let written = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (written += text));
  const writes = async (/** @type {RegExp} */ pattern) => {
    for (let tries = 0; tries < 3000 && !pattern.test(written); tries++) await sleep(20);
    assert.match(written, pattern);
    return written.match(pattern)?.[0] ?? "";
  };
  child.stdin.write(input);
  return { child, writes, url: await writes(/http:\S+(?=\n)/) };
}

/** @param {TestContext} context */
export function shell(context, file = YARD, input = "") {
  return serve(context, ["repl", file], `${input}:view\n`);
}
