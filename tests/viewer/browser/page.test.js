// Tests the page in a real browser, as its users meet it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { CROWDC, launch, record, script } from "./browser.js";
/** @import {TestContext} from "node:test" */
/** @import {Page, WebSocketRoute} from "playwright-core" */

script(
  "guard.hpts",
  `SMACHINE Glance; { INITIAL left; STATES { left; right; } }
   SMACHINE Guard; {
     INITIAL watching;
     STATES { watching [1, 1] RUNS Glance; going; DO {{ move_to(post); }} }
     TRANSITION watching -> going: TIMEOUT;
   }`,
);
// The guard stands in the middle of the picture.
const YARD_TEXT = `IMPORT "guard.hpts"
  WALKABLE (0 0) (20 10)  WALKABLE HEIGHT 4 (0 0) (8 4)
  post POSITION (18 5)  balcony REGION (1 4 1) (7 4 3)
  GROUP guards SIZE 1 AT (10 5) RUNS Guard
  GROUP guests SIZE 3 IN balcony`;
const YARD = script("yard.vic", YARD_TEXT);
const REPLAY = record(YARD, "--steps", "50");

const browser = await launch();
after(() => browser.close());

/** The test fails if the page has an error or fetches anything.
 * @param {TestContext} context @param {string} url @param {(socket: WebSocketRoute) => void} [shell] */
async function visit(context, url, shell) {
  // So a replay does not start by itself.
  const page = await browser.newPage({ reducedMotion: "reduce", viewport: { width: 900, height: 700 } });
  /** @type {string[]} */
  const problems = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => problems.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url() !== url && problems.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  if (shell) await page.routeWebSocket(/./, shell);
  await page.goto(url);
  await shows(page, "#clock", "step");
  return page;
}

/** Gives the address that `run --view` prints. @param {TestContext} context */
async function serve(context) {
  const child = spawn(CROWDC, ["run", YARD, "--view"], { stdio: ["ignore", "ignore", "pipe"] });
  context.after(() => child.kill());
  for await (const line of createInterface(child.stderr)) {
    const url = line.match(/http:\S+/)?.[0];
    if (url) return { child, url };
  }
  throw new Error("it printed no address");
}

/** @param {Page} page @param {string} selector @param {string | RegExp} text */
function shows(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

/** @param {Page} page */
function drawn(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** @param {Page} page @param {string} selector */
async function texts(page, selector) {
  await drawn(page);
  return page.locator(selector).allTextContents();
}

/** How many pixels of a layer are painted, and their middle, from that of the picture.
 * @param {Page} page @param {string} layer */
async function ink(page, layer) {
  await drawn(page);
  return page.locator(layer).evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const { width, height } = canvas;
    const data = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    let [count, x, y] = [0, 0, 0];
    for (let at = 0; at < width * height; at++) {
      if (data[4 * at + 3] > 0) [count, x, y] = [count + 1, x + (at % width), y + Math.floor(at / width)];
    }
    return { count, x: x / count - width / 2, y: y / count - height / 2 };
  });
}

test("the timeline moves the agents, and the legend counts them", async (context) => {
  const page = await visit(context, REPLAY);
  await page.fill("#timeline", "5");
  assert.deepEqual(await texts(page, "#legend button"), ["Glance.left1", "no state3"]);
  assert.ok(Math.abs((await ink(page, "#bodies")).x) < 2);
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await shows(page, "#clock", "0:05.0 · step 50 · 4 agents");
  assert.ok((await ink(page, "#bodies")).x > 50);
  assert.deepEqual(await texts(page, "#legend button"), ["Guard.going1", "no state3"]);
  await page.check("#by-group");
  assert.deepEqual(await texts(page, "#legend button"), ["guards1", "guests3"]);
  await page.check("#by-emotion");
  assert.deepEqual(await texts(page, "#legend button"), ["REGULAR4"]);
  await page.getByText("Floor 1, at 4 m").click();
  const upstairs = await ink(page, "#bodies");
  assert.ok(upstairs.x < 0 && upstairs.y > 0);
});

test("a click shows an agent's machine tree", async (context) => {
  const page = await visit(context, REPLAY);
  await page.fill("#timeline", "5");
  await page.click("#labels");
  assert.deepEqual(await texts(page, "#facts dd"), ["(10.00 5.00) on floor 0", "guards", "REGULAR"]);
  assert.deepEqual(await texts(page, "#tree li"), ["watching", "going", "left", "right"]);
  assert.deepEqual(await texts(page, "#tree [aria-current]"), ["watching", "left"]);
  await page.fill("#timeline", "20");
  assert.deepEqual(await texts(page, "#tree [aria-current], #tree .idle"), ["going", "Glancenot running"]);
});

test("it pans and zooms, and has trails and a density map", async (context) => {
  const page = await visit(context, REPLAY);
  const first = await ink(page, "#bodies");
  await page.mouse.move(200, 200);
  await page.mouse.down();
  await page.mouse.move(240, 230);
  await page.mouse.up();
  const panned = await ink(page, "#bodies");
  assert.deepEqual([panned.x - first.x, panned.y - first.y].map(Math.round), [40, 30]);
  await page.mouse.wheel(0, -200);
  await drawn(page);
  assert.ok((await ink(page, "#bodies")).count > 1.5 * first.count);
  await page.click("#fit");
  assert.ok((await ink(page, "#bodies")).count < 1.2 * first.count);

  await page.fill("#timeline", "50");
  for (const layer of ["#trails", "#density"]) {
    assert.equal((await ink(page, "#things")).count, 0);
    await page.check(layer);
    assert.ok((await ink(page, "#things")).x > 0);
    await page.uncheck(layer);
  }
});

test("a large crowd is drawn where it stands", async (context) => {
  const scene = "WALKABLE (0 0) (200 100)  west REGION (0 0) (100 100)  GROUP throng SIZE 3000 IN west";
  const page = await visit(context, record(script("many.vic", scene), "--steps", "1"));
  const { count, x, y } = await ink(page, "#bodies");
  assert.ok(count > 3 * 3000 && x < -100 && Math.abs(y) < 10, `${count} ${x} ${y}`);
});

test("a part moves with its command", async (context) => {
  const page = await visit(context, record("examples/lift", "--duration", "40"));
  const pictures = new Set();
  for (let step = 100; step <= 400; step += 15) {
    await page.fill("#timeline", String(step));
    pictures.add(JSON.stringify(await ink(page, "#things")));
  }
  // The doors shut, open and between, and the car away.
  assert.ok(pictures.size >= 3, [...pictures].join());
});

test("markup in any name stays text", async (context) => {
  const markup = "<img src=x onerror=alert(1)>";
  const url = record(script(`${markup}.vic`, YARD_TEXT), "--steps", "5");
  // No script can give a state such a name, so it goes into the data.
  const name = JSON.stringify(`</script>${markup}`).replaceAll("<", "\\u003c");
  const html = readFileSync(new URL(url), "utf8");
  writeFileSync(new URL(url), html.replace(/"(Glance|guards|REGULAR|watching|post)"/g, name));
  const page = await visit(context, url);
  await page.fill("#timeline", "5");
  await page.click("#labels");
  assert.deepEqual(await texts(page, "#title"), [`${markup}.vic`]);
  for (const part of ["#legend", "#facts", "#tree"]) await shows(page, part, `</script>${markup}`);
  assert.equal(await page.locator("img").count(), 0);
});

test("`run --view` shows the world as it goes, and the page outlives it", async (context) => {
  const { child, url } = await serve(context);
  const page = await visit(context, url);
  await shows(page, "#status", "Live, running");
  await shows(page, "#legend", "Guard.going");
  await page.click("#pause");
  await shows(page, "#notice", "crowdc repl");
  child.kill("SIGINT");
  assert.deepEqual(await once(child, "exit"), [0, null]);
  await shows(page, "#status", "Ended");
  assert.ok((await ink(page, "#bodies")).count > 0);
});

test("the live page steps, rewinds and asks why", async (context) => {
  const html = readFileSync(new URL(REPLAY), "utf8");
  const [scene, ...frames] = [...html.matchAll(/data-kind="(?:scene|frame)">([^<]*)/g)].map(
    (found) => found[1],
  );
  /** @type {string[]} */
  const inputs = [];
  let step = 4;
  const page = await visit(context, (await serve(context)).url, (shell) => {
    shell.onMessage((message) => {
      if (typeof message !== "string") return;
      const { id, input } = JSON.parse(message);
      inputs.push(input);
      if (input === "") shell.send(`{"scene": ${scene}}`);
      if (input === ":step") step++;
      if (input.startsWith(":rewind "))
        shell.send(JSON.stringify({ rewound: (step -= Number(input.slice(8))) }));
      shell.send(JSON.stringify({ id, ok: true, output: `<b>waits</b> at ${step}\n`, notes: "" }));
      shell.send(Buffer.from(frames[step], "base64"));
    });
  });
  for (const next of [5, 6]) {
    await page.click("#step");
    await shows(page, "#clock", `step ${next}`);
  }
  await page.fill("#timeline", "4");
  await page.click("#rewind");
  await page.locator("#timeline[max='4']").waitFor();
  await page.click("#labels");
  await shows(page, "#why", "<b>waits</b> at 4");
  assert.deepEqual(inputs, ["", ":step", ":step", ":rewind 2", ":why 1"]);
});
