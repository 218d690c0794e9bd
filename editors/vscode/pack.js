// Packs the extension with its language client: `node pack.js FILE.vsix`.

import { cpSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const packagePath = resolve(process.argv[2] ?? "crowdc.vsix");
const stage = mkdtempSync(join(tmpdir(), "crowdc-"));
try {
  cpSync(import.meta.dirname, stage, { recursive: true });
  cpSync(join(import.meta.dirname, "../../LICENSE"), join(stage, "LICENSE"));
  const { metafile } = await build({
    entryPoints: [join(import.meta.dirname, "extension.js")],
    outfile: join(stage, "dist/extension.cjs"),
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });
  // The licences of what is bundled must go with it.
  const folders = Object.keys(metafile.inputs).flatMap((input) => input.match(/.*node_modules\/[^/]+/) ?? []);
  const licences = [...new Set(folders)].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `${folder.split("/").at(-1)}\n\n${readFileSync(join(folder, name), "utf8")}`),
  );
  writeFileSync(join(stage, "dist/licences.txt"), licences.join("\n\n"));
  mkdirSync(dirname(packagePath), { recursive: true });
  await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true });
} finally {
  rmSync(stage, { recursive: true });
}
