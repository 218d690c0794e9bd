// Tests the live page in a real browser, against `run --view` and the shell.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { script } from "./browser.js";
import { serve, shell } from "./serving.js";
import { YARD, ink, shows, texts, visit } from "./visiting.js";

/** @param {string} name @param {string} statements What a scenario does in each step. */
function scenario(name, statements) {
  return script(name, `SMACHINE Main; { INITIAL s; STATES { s; {{ ${statements} }} } }`);
}

test("`run --view` waits for its page, pauses and steps", async (context) => {
  const { url } = await serve(context, ["run", YARD, "--view"]);
  await sleep(1000);
  const page = await visit(context, url);
  await shows(page, "#status", "Live, running");
  assert.equal(await page.getAttribute("#timeline", "min"), "0");
  await shows(page, "#legend", "Guard.going");
  await page.click("#pause");
  await shows(page, "#status", "Live, paused");
  const step = Number(await page.getAttribute("#timeline", "max"));
  await page.click("#step");
  await shows(page, "#clock", `step ${step + 1} `);
});

test("the address outlives the run, and a reload has the past", async (context) => {
  const { child, url } = await serve(context, ["run", YARD, "--view", "--steps", "15"]);
  const page = await visit(context, url);
  await shows(page, "#status", "Ended: the time is up");
  await page.reload();
  await shows(page, "#clock", "step 15");
  // A busy computer may skip frames, but never the first.
  await page.locator("#timeline[min='0']").fill("0");
  assert.deepEqual(await texts(page, "#clock"), ["0:00.0 · step 0 · 4 agents"]);
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.deepEqual(await texts(page, "#status"), ["Ended: the time is up"]);
  assert.ok((await ink(page, "#bodies")).count > 0);
});

test("a run that fails, and one that is killed, say so", async (context) => {
  const failing = await serve(context, ["run", scenario("fails.hpts", "print(1 / (3 - step()));"), "--view"]);
  const page = await visit(context, failing.url);
  await shows(page, "#status", "Stopped by an error");
  await shows(page, "#notice", "division by zero");
  const killed = await serve(context, ["run", YARD, "--view"]);
  const orphan = await visit(context, killed.url);
  killed.child.kill("SIGKILL");
  await shows(orphan, "#status", "Connection lost");
});

test("it steps, asks why, and goes back once on a double click", async (context) => {
  const { child, url, writes } = await shell(context, YARD, ":step 4\n");
  const page = await visit(context, url);
  for (const next of [5, 6]) {
    await page.click("#step");
    await shows(page, "#clock", `step ${next}`);
  }
  const second = await visit(context, url);
  await second.locator("#timeline[min='4'][max='6']").waitFor();
  await page.fill("#timeline", "4");
  await page.dblclick("#rewind");
  await second.locator("#timeline[max='4']").waitFor();
  await page.click("#labels");
  await shows(page, "#why", "watching");
  child.stdin.write("7000 + step()\n");
  await writes(/7004\n/);
});

test("Space does not jump to the first frame", async (context) => {
  const { child, url } = await shell(context);
  const page = await visit(context, url);
  child.stdin.write(":step 30\n");
  await shows(page, "#clock", "step 30");
  for (let presses = 0; presses < 2; presses++) {
    await page.keyboard.press("Space");
    assert.match((await texts(page, "#clock"))[0], /step 30 /);
  }
});

test("the shell writes what a button brings about, and every page shows an error", async (context) => {
  const { url, writes } = await shell(context, scenario("talks.hpts", 'print("said", 8 / (1 - step()));'));
  const pages = [await visit(context, url), await visit(context, url)];
  await pages[0].click("#step");
  await writes(/said 8/);
  await pages[0].click("#step");
  for (const page of pages) {
    await shows(page, "#notice", "division by zero");
    await shows(page, "#status", "error");
    assert.ok(!(await texts(page, "#notice"))[0].includes("\x1b"));
  }
});

test("a breakpoint and a refused save do not look like a pause", async (context) => {
  const file = scenario("edited.hpts", "");
  const watching = await shell(context, file, ":watch\n");
  const edited = await visit(context, watching.url);
  scenario("edited.hpts", "print(nothing);");
  await shows(edited, "#notice", "nothing");
  const { url } = await shell(context, YARD, ":break Guard.going\n");
  const page = await visit(context, url);
  await page.click("#run");
  await shows(page, "#status", /breakpoint/i);
});

test("Pause ends a long `:step`", async (context) => {
  const { child, url } = await shell(context, scenario("idles.hpts", ""));
  const page = await visit(context, url);
  child.stdin.write(":step 1000000000\n");
  await page.click("#pause");
  await shows(page, "#status", "Live, paused");
});
