// Measures how fast the page draws the station with 20,000 travellers. `docs/performance.md` has the method.

import { launch, record } from "./browser.js";

const PICTURES = 200;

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

for (const layer of ["", "#trails", "#density", "#view-solid"]) {
  await page.fill("#timeline", "800");
  if (layer) await page.check(layer);
  await page.click("#play");
  const before = await times();
  await page.evaluate(async (pictures) => {
    for (let left = pictures; left > 0; left--) await new Promise(requestAnimationFrame);
  }, PICTURES);
  const [script, thread, clock] = (await times()).map((time, at) => ((time - before[at]) * 1000) / PICTURES);
  await page.click("#play");
  if (layer && layer !== "#view-solid") await page.uncheck(layer);
  console.log(
    `${layer.slice(1) || "agents"}: a picture takes ${script.toFixed(1)} ms of script and ${thread.toFixed(1)} ms`,
    `in all; ${(1000 / clock).toFixed(0)} a second, up to ${await page.textContent("#clock")}`,
  );
}
await browser.close();
