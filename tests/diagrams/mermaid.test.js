// Has Mermaid itself draw what `crowdc graph` writes for it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { CROWDC, launch } from "../viewer/browser/browser.js";

const browser = await launch();
after(() => browser.close());
const page = await browser.newPage();
await page.addScriptTag({ path: "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js" });

/** The lines of the labels in the picture of those scripts. @param {string} path */
function drawn(path) {
  const diagram = execFileSync(CROWDC, ["graph", path, "--format", "mermaid"], { encoding: "utf8" });
  return page.evaluate(async (text) => {
    const { svg } = await Reflect.get(window, "mermaid").render("picture", text);
    const picture = new DOMParser().parseFromString(svg, "text/html");
    picture.querySelectorAll("br").forEach((end) => end.replaceWith("\n"));
    const labels = [...picture.querySelectorAll("span.nodeLabel, span.edgeLabel")];
    return labels.flatMap((label) => label.textContent.split("\n"));
  }, diagram);
}

test("names and guards are drawn as they are written", async () => {
  const path = "tests/diagrams/odd.hpts";
  const transitions = readFileSync(path, "utf8").matchAll(/^TRANSITION end -> (.+?): (.+);$/gm);
  const words = [...transitions].flatMap(([, state, guard]) => [state, guard]);
  assert.equal(words.length, 20);
  const labels = await drawn(path);
  assert.deepEqual(
    words.filter((word) => !labels.includes(word)),
    [],
  );
});

test("every example is drawn", async () => {
  const counts = [];
  for (const name of readdirSync("examples")) counts.push((await drawn(`examples/${name}`)).length);
  assert.ok(counts.filter((labels) => labels > 5).length >= 10, `${counts}`);
});
