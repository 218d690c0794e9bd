// A copy of a small project, and programs that run in it with the built `crowdc` and a home of their own.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");
const CROWDC = resolve(process.env.CROWDC ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/crowdc"));
if (!existsSync(CROWDC)) throw new Error(`there is no ${CROWDC}: run \`cargo build\`, or set CROWDC`);

export const HOME = mkdtempSync(join(tmpdir(), "crowdc-"));
export const PROJECT = join(HOME, "café town");
cpSync(join(ROOT, "tests/lsp/town"), PROJECT, { recursive: true });
process.on("exit", () => rmSync(HOME, { recursive: true }));

/** Gives all that it wrote. @param {string} program @param {string[]} options */
export function run(program, options, status = 0) {
  const env = { HOME, LANG: "C.UTF-8", PATH: dirname(CROWDC) + delimiter + process.env.PATH };
  const ending = spawnSync(program, options, { cwd: PROJECT, env, encoding: "utf8", timeout: 300_000 });
  if (ending.error) throw new Error(`cannot run ${program}: ${ending.error.message}`);
  const output = ending.stdout + ending.stderr;
  if (ending.status !== status) throw new Error(`${program} ended with ${ending.status}:\n${output}`);
  return output;
}
