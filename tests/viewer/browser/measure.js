// Measures how fast the page draws the station with 20,000 travellers. `docs/performance.md` has the method.

import { launch, record } from "./browser.js";

const url = process.argv[2] ?? record("examples/station", "--set", "travellers=20000", "--steps", "1400");
const browser = await launch();
const page = await browser.newPage({ reducedMotion: "reduce", viewport: { width: 1600, height: 900 } });
await page.goto(url);
const tools = await page.context().newCDPSession(page);
await tools.send("Performance.enable", { timeDomain: "threadTicks" });

/** In seconds: the processor's time for the script and for the page's whole thread, and the clock's. */
async function times() {
  const { metrics } = await tools.send("Performance.getMetrics");
  const names = ["ScriptDuration", "TaskDuration", "Timestamp"];
  return names.map((name) => metrics.find((metric) => metric.name === name)?.value ?? NaN);
}

/** Plays from 80 s on. @param {string} name @param {number} pictures */
async function measure(name, pictures) {
  await page.fill("#timeline", "800");
  await page.click("#play");
  const before = await times();
  await page.evaluate(async (count) => {
    for (let left = count; left > 0; left--) await new Promise(requestAnimationFrame);
  }, pictures);
  const [script, thread, clock] = (await times()).map((time, at) => ((time - before[at]) * 1000) / pictures);
  if ((await page.inputValue("#timeline")) === (await page.getAttribute("#timeline", "max")))
    throw new Error("the replay has ended too soon");
  await page.click("#play");
  console.log(
    `${name}: a picture takes ${script.toFixed(1)} ms of script and ${thread.toFixed(1)} ms`,
    `in all; ${(1000 / clock).toFixed(1)} a second, up to ${await page.textContent("#clock")}`,
  );
}

await measure("agents", 200);
for (const layer of ["trails", "density"]) {
  await page.check(`#${layer}`);
  await measure(layer, 200);
  await page.uncheck(`#${layer}`);
}
// With no GPU, a picture in 3D takes seconds. So the replay goes slowly, and the first pictures warm the script up.
page.setDefaultTimeout(300_000);
await page.selectOption("#speed", { index: 0 });
await page.getByPlaceholder("agent's id").fill("9000");
await page.keyboard.press("Enter");
await page.check("#view-solid");
for (const camera of ["orbit", "follow"]) {
  await page.check(`#camera-${camera}`);
  await measure(`3D, ${camera}, at first`, 15);
  await measure(`3D, ${camera}`, 15);
}
await browser.close();
