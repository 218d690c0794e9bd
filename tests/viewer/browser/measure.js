// Measures how fast the page draws the station with 20,000 travellers. `docs/performance.md` has the method.

import { launch, record } from "./browser.js";

const PICTURES = 200;

const url = process.argv[2] ?? record("examples/station", "--set", "travellers=20000", "--steps", "1400");
const browser = await launch();
const page = await browser.newPage({ reducedMotion: "reduce", viewport: { width: 1600, height: 900 } });
await page.goto(url);
for (const layer of ["", "#trails", "#density"]) {
  await page.fill("#timeline", "800");
  if (layer) await page.check(layer);
  await page.click("#play");
  const [costs, seconds] = await page.evaluate(timePictures, PICTURES);
  await page.click("#play");
  if (layer) await page.uncheck(layer);
  const [median, worst] = [0.5, 0.95].map((share) => costs[Math.floor(share * PICTURES)].toFixed(1));
  console.log(
    `${layer.slice(1) || "agents"}: ${median} ms of script a picture (95%: ${worst}),`,
    `${(PICTURES / seconds).toFixed(0)} pictures a second, to ${await page.textContent("#clock")}`,
  );
}
await browser.close();

/** Runs in the page. @param {number} pictures @returns {Promise<[number[], number]>} */
function timePictures(pictures) {
  const [request, began] = [requestAnimationFrame, performance.now()];
  /** @type {number[]} */
  const costs = [];
  return new Promise((done) => {
    window.requestAnimationFrame = (draw) =>
      request((time) => {
        const start = performance.now();
        draw(time);
        if (costs.push(performance.now() - start) !== pictures) return;
        window.requestAnimationFrame = request;
        done([costs.sort((a, b) => a - b), (performance.now() - began) / 1000]);
      });
  });
}
