// Tests the live page's drawing tools in a real browser, against the shell.

import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { record, script } from "./browser.js";
import { serve, shell } from "./serving.js";
import { YARD, drawn, ink, shows, texts, visit } from "./visiting.js";
/** @import {TestContext} from "node:test" */
/** @import {Page} from "playwright-core" */

/** @typedef {[number, number]} Point */

// Each scene here is 20 m by 10 m, as the yard is.
const HALL = `UNITS CM
  WALKABLE (0 0) (2000 1000)  OBSTACLE (1203.5 604) (1400 800)
  exit REGION (1800 100) (1950 300)
  GROUP guests AT (300 500) (300 600) DOES NOTHING`;

/** @param {TestContext} context */
async function open(context, file = YARD, input = "") {
  const served = await shell(context, file, input);
  return { ...served, page: await visit(context, served.url) };
}

/** Moves the mouse to a point of the scene, which the picture fits. @param {Page} page @param {Point} point */
async function hover(page, [x, y]) {
  const box = await page.locator("#labels").boundingBox();
  assert.ok(box);
  const scale = 0.9 * Math.min(box.width / 20, box.height / 10);
  await page.mouse.move(box.x + box.width / 2 + (x - 10) * scale, box.y + box.height / 2 - (y - 5) * scale);
}

/** @param {Page} page @param {Point[]} points */
async function click(page, ...points) {
  for (const point of points) {
    await hover(page, point);
    await page.mouse.down();
    await page.mouse.up();
  }
}

/** @param {Page} page @param {Point} from @param {Point} to @param {"left" | "right"} button */
async function drag(page, from, to, button = "left") {
  await hover(page, from);
  await page.mouse.down({ button });
  await hover(page, to);
  await page.mouse.up({ button });
}

/** @param {Page} page @param {string} tool */
async function take(page, tool) {
  await page.click(`#tool-${tool}`);
  await drawn(page);
}

/** Presses Enter, and waits for that line. @param {Page} page @param {string} line */
async function add(page, line) {
  await drawn(page);
  await page.keyboard.press("Enter");
  await page.locator("#draft-add:disabled").waitFor();
  await shows(page, "#lines div", line);
}

test("a box becomes a place, whose line the shell and every page show", async (context) => {
  const { page, url, child, writes } = await open(context);
  await take(page, "place");
  assert.equal((await ink(page, "#sketch")).count, 0);
  await drag(page, [2.02, 6.01], [5.48, 8.3]);
  const preview = await ink(page, "#sketch");
  assert.ok(preview.count > 3000 && preview.x < 0 && preview.y < 0);
  await add(page, "place_1 REGION (2 6) (5.5 8.3)");
  await writes(/yard.vic:\nplace_1 REGION \(2 6\) \(5.5 8.3\)\n.*edited at step 0/);
  child.stdin.write("count_in(place_1) + 7000\n");
  await writes(/7000\n/);

  await drag(page, [12, 1], [14, 3]);
  assert.equal(await page.inputValue("#draft-name"), "place_2");
  // These letters would otherwise pan and fit the view.
  await page.keyboard.type("café_wds");
  await add(page, "café_wds REGION (12 1) (14 3)");
  const second = await visit(context, url);
  await shows(second, "#lines", "café_wds");
  await second.click("#undo");
  await page.locator("#lines div").nth(1).waitFor({ state: "detached" });
  assert.deepEqual(await texts(page, "#lines div"), ["place_1 REGION (2 6) (5.5 8.3)"]);
});

test("Backspace and Esc take back, and the other button pans", async (context) => {
  const { page } = await open(context);
  await take(page, "obstacle");
  await click(page, [1, 1], [3, 1], [3, 3]);
  await page.keyboard.press("Escape");
  await click(page, [12, 1], [15, 1], [16, 8]);
  await page.keyboard.press("Backspace");
  await click(page, [14, 3], [12, 1]);
  await add(page, "OBSTACLE (12 1) (15 1) (14 3)");
  const before = await ink(page, "#bodies");
  await drag(page, [4, 5], [6, 5], "right");
  assert.ok((await ink(page, "#bodies")).x > before.x + 40);
  assert.ok(await page.isDisabled("#draft-add"));
  await page.keyboard.press("Escape");
  await page.locator("#draft").waitFor({ state: "hidden" });
  assert.equal((await ink(page, "#sketch")).count, 0);
});

test("the floor on show is the floor drawn on", async (context) => {
  const { page } = await open(context);
  await page.locator("#floors button", { hasText: "Floor 1" }).click();
  await take(page, "object");
  await page.selectOption("#draft-type", "bench");
  await drag(page, [4, 2], [4.1, 5]);
  await add(page, "SOBJ bench_1 OF bench POSITION (4 4 2) ORIENTATION (0 1)");
  assert.ok((await ink(page, "#things")).count > 0);
  await page.locator("#floors button", { hasText: "Ground" }).click();
  assert.equal((await ink(page, "#things")).count, 0);
});

test("a refused drawing is kept, and a name is never a command or markup", async (context) => {
  const { page, child, writes } = await open(context);
  await take(page, "place");
  await click(page, [2, 2], [6, 6], [6, 2], [2, 6]);
  await page.keyboard.press("Enter");
  for (const [name, why] of [
    [":quit", "is no name"],
    ["a POSITION (1 1) b", "is no name"],
    ["<img src=x>", "<img src=x>"],
    ["", "is no name"],
    ["POST", "already a place"],
    ["bow", "crosses itself"],
  ]) {
    await page.fill("#draft-name", name);
    await page.click("#draft-add");
    await shows(page, "#remarks.alarming", why);
  }
  assert.ok(await page.isHidden("#lines"));
  await drag(page, [6, 6], [4, 1]);
  await add(page, "bow REGION (2 2) (4 1) (6 2) (2 6)");
  assert.ok(await page.isHidden("#remarks"));
  child.stdin.write(":quit\n");
  await writes(/in no file:\nbow REGION \(2 2\) \(4 1\) \(6 2\) \(2 6\)\n$/);
  await page.locator("#draw-section").waitFor({ state: "hidden" });
});

test("the copied lines give the same run in a file with UNITS", async (context) => {
  const file = script("hall.vic", HALL);
  const { page, child, writes } = await open(context, file);
  await take(page, "obstacle");
  // The first corner snaps to the plan's.
  await drag(page, [12.1, 6.1], [9, 2]);
  await add(page, "OBSTACLE (1203.5 604) (900 200)");
  await take(page, "object");
  await page.selectOption("#draft-type", "counter");
  await page.fill("#draft-settings", "windows = 2");
  await drag(page, [6, 8], [8, 6]);
  await add(
    page,
    "SOBJ counter_1 OF counter POSITION (600 800) ORIENTATION (0.7071 -0.7071) WITH windows = 2",
  );
  child.stdin.write(":step 12\n");
  await shows(page, "#clock", "step 12");
  await take(page, "send");
  await click(page, [3, 5], [19, 2]);
  await add(page, "REACTION guests_to_exit ON guests_to_exit MOTION GO TO exit");
  const question = ':step 60\nprint("at", agent(1).position, agent(2).position, agent(1).position.x > 8);\n';
  child.stdin.write(question);
  const outcome = await writes(/at \(.* true\n/);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.click("#copy");
  await shows(page, "#copy", "Copied");
  appendFileSync(file, await page.evaluate(() => navigator.clipboard.readText()));
  const pasted = await shell(context, file, `:step 12\n${question}`);
  assert.equal(await pasted.writes(/at \(.*\n/), outcome);
  child.stdin.write(":reload\n");
  await page.locator("#lines-section").waitFor({ state: "hidden" });
});

test("there are no tools where the page cannot edit", async (context) => {
  const { url } = await serve(context, ["run", YARD, "--view"]);
  for (const address of [url, record(YARD, "--steps", "3")]) {
    const page = await visit(context, address);
    await drawn(page);
    assert.ok((await page.isHidden("#draw-section")) && (await page.isHidden("#lines-section")));
  }
});
