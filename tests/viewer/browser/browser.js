// Starts Chromium, and makes replays for it with the built command.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const CROWDC = resolve(
  process.env.CROWDC ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/crowdc"),
);
if (!existsSync(CROWDC)) throw new Error(`there is no ${CROWDC}: run \`cargo build\`, or set CROWDC`);

const FOLDER = mkdtempSync(join(tmpdir(), "crowdc-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));

export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? found;
  if (!executablePath) throw new Error("there is no Chromium on the PATH: install it, or set CHROMIUM");
  return chromium.launch({ executablePath });
}

/** Gives its path. @param {string} name @param {string} text */
export function script(name, text) {
  writeFileSync(join(FOLDER, name), text);
  return join(FOLDER, name);
}

/** Gives the address of the replay of a run. @param {string[]} options */
export function record(...options) {
  const path = join(mkdtempSync(join(FOLDER, "run-")), "replay.html");
  execFileSync(CROWDC, ["run", ...options, "--html", path], { stdio: "pipe" });
  return pathToFileURL(path).href;
}
