// Tests streets and vehicles in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { record, script } from "./browser.js";
import { drawn, ink, shows, texts, visit } from "./visiting.js";

const SCENE = `ROAD lane ALONG (-60 0) (60 0)  east POSITION (50 -2)
  TRAFFIC one OF bus AT (0 -1.6) GOES TO east`;
const REPLAY = record(script("lane.vic", SCENE), "--steps", "100");

test("a vehicle moves on the plan, and a click inspects it", async (context) => {
  const page = await visit(context, REPLAY);
  await page.fill("#timeline", "0");
  const first = await ink(page, "#things");
  await page.click("#labels");
  assert.ok((await texts(page, "#facts dd")).includes("bus"));
  await page.keyboard.press("Escape");
  await page.click("#fit");
  await page.fill("#timeline", "100");
  assert.ok((await ink(page, "#things")).x > first.x + 50);
});

test("in 3D a click chooses a vehicle, and the camera follows it", async (context) => {
  const page = await visit(context, REPLAY);
  await page.fill("#timeline", "0");
  await page.check("#view-solid");
  await page.check("#camera-follow");
  await shows(page, "#camera-hint", "Click somebody");
  await drawn(page);
  const whole = await page.locator("#solid").screenshot();
  await page.click("#solid");
  assert.ok((await texts(page, "#facts dd")).includes("bus"));
  assert.ok(await page.locator("#camera-hint").isHidden());
  assert.ok(!whole.equals(await page.locator("#solid").screenshot()));
});
