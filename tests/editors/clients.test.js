// Neovim, Emacs and Helix, each with the set-up from `editors/`; and the checkers of that set-up's languages.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HOME, ROOT, run } from "./project.js";

const [NEOVIM, EMACS] = [join(ROOT, "editors/neovim"), join(ROOT, "editors/emacs")];

test("Neovim edits with the server", () => {
  const script = join(import.meta.dirname, "neovim.lua");
  assert.match(run("nvim", ["--headless", "-u", join(NEOVIM, "crowdc.lua"), "-l", script]), /all is well/);
});

test("Emacs edits with the server", () => {
  const script = join(import.meta.dirname, "emacs.el");
  const output = run("emacs", [
    "-Q",
    "--batch",
    "-L",
    EMACS,
    "-l",
    script,
    "-f",
    "ert-run-tests-batch-and-exit",
  ]);
  assert.match(output, /Ran 2 tests, 2 results as expected/);
});

test("Helix finds the server for each language", () => {
  cpSync(join(ROOT, "editors/helix"), join(HOME, ".config/helix"), { recursive: true });
  for (const language of ["hpts", "vic", "sobj"])
    assert.match(run("hx", ["--health", language]), /✓.*crowdc/);
});

test("the Lua has no warnings", () => {
  const runtime = run("nvim", ["--clean", "--headless", "-c", "echo $VIMRUNTIME", "-c", "quit"]).trim();
  const settings = join(HOME, "luarc.json");
  writeFileSync(settings, JSON.stringify({ "runtime.version": "LuaJIT", "workspace.library": [runtime] }));
  cpSync(NEOVIM, join(HOME, "lua"), { recursive: true });
  cpSync(join(import.meta.dirname, "neovim.lua"), join(HOME, "lua/neovim.lua"));
  const options = [
    `--configpath=${settings}`,
    `--logpath=${join(HOME, "log")}`,
    `--metapath=${join(HOME, "meta")}`,
  ];
  assert.match(run("lua-language-server", [`--check=${join(HOME, "lua")}`, ...options]), /no problems found/);
});

test("the Emacs Lisp has no warnings", () => {
  for (const source of [join(EMACS, "crowdc.el"), join(import.meta.dirname, "emacs.el")]) {
    const copy = join(HOME, source.split("/").at(-1) ?? "");
    cpSync(source, copy);
    const checkdoc = `(checkdoc-file ${JSON.stringify(copy)})`;
    assert.equal(
      run("emacs", ["-Q", "--batch", "-L", EMACS, "--eval", checkdoc, "-f", "batch-byte-compile", copy]),
      "",
    );
  }
});
