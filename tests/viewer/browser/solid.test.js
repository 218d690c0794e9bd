// Tests the 3D view in a real browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { record } from "./browser.js";
import { shell } from "./serving.js";
import { drawn, ink, shows, visit } from "./visiting.js";
/** @import {Page} from "playwright-core" */

const replay = record("tests/shots/scene.vic");

/** @param {Page} page @param {string} button */
async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  return readFileSync(await download.path()).toString("base64");
}

/** The saved picture, with how many colours it has, and how many pixels of the character's magenta. @param {Page} page */
async function picture(page) {
  await drawn(page);
  const png = await saved(page, "#save-picture");
  const counts = await page.evaluate(async (text) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const pixels = new Uint32Array(
      context?.getImageData(0, 0, image.width, image.height).data.buffer ?? new ArrayBuffer(),
    );
    const magenta = pixels.filter(
      (it) => (it & 255) > 90 && ((it >> 16) & 255) > 90 && ((it >> 8) & 255) < 40,
    );
    return { colours: new Set(pixels).size, magenta: magenta.length };
  }, png);
  return { png, ...counts };
}

test("it shows the set and the people, from each camera", async (context) => {
  const page = await visit(context, replay);
  await page.check("#view-solid");
  const whole = await picture(page);
  assert.ok(whole.colours > 300, `${whole.colours}`);
  await page.fill("#timeline", "20");
  assert.notEqual((await picture(page)).png, whole.png);

  await page.check("#camera-follow");
  await shows(page, "#camera-hint", "Click somebody");
  await page.getByPlaceholder("agent's id").fill("2");
  await page.keyboard.press("Enter");
  const following = await picture(page);
  assert.ok(following.magenta > 500 && following.magenta > 3 * whole.magenta, `${following.magenta}`);
  await page.check("#camera-eyes");
  assert.ok((await picture(page)).magenta < following.magenta / 3);
});

test("it saves a film of a span, which plays", async (context) => {
  const page = await visit(context, replay);
  await page.check("#view-solid");
  await page.fill("#film-from", "30");
  await page.click("#save-film");
  await shows(page, "#film-note", "Choose a span within");
  await page.fill("#film-from", "2");
  await page.fill("#film-to", "2.5");
  const film = await saved(page, "#save-film");
  const player = await page.context().browser()?.newPage();
  context.after(() => player?.close());
  await player?.setContent(`<video muted autoplay src="data:video/webm;base64,${film}"></video>`);
  await player?.waitForFunction(() => document.querySelector("video")?.ended);
  assert.equal(await player?.evaluate(() => document.querySelector("video")?.duration), 0.5);
});

test("a live page has it too, through an edit", async (context) => {
  const { url, child } = await shell(context, "tests/shots/scene.vic", ":step 5\n");
  const page = await visit(context, url);
  await page.check("#view-both");
  const before = await picture(page);
  child.stdin.write("OBSTACLE (1 8) (2 9)\n:step 10\n");
  await shows(page, "#clock", "step 15");
  const after = await picture(page);
  assert.ok(after.colours > 300 && after.png !== before.png);
});

test("without WebGL it says so, and the plan still works", async (context) => {
  const page = await visit(context, replay);
  await page.locator("#solid").evaluate((canvas) => Object.assign(canvas, { getContext: () => null }));
  await page.click("#view-solid");
  await shows(page, "#notice", "There is no 3D view");
  assert.ok((await page.isChecked("#view-plan")) && (await ink(page, "#bodies")).count > 0);
});
