// Opens the pages that lie beside this script.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  timeout: 180_000,
});

/** Runs `check` on a page, which must ask for nothing but itself and raise no error. */
async function withPage(name, check) {
  const page = await browser.newPage({ viewport: { width: 1240, height: 1000 }, offline: true });
  page.setDefaultTimeout(120_000);
  const url = new URL(`${name}.html`, import.meta.url).href;
  const faults = [];
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.goto(url);
  const backgrounds = new Set();
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
  }
  assert.equal(backgrounds.size, 2);
  await check(page);
  assert.deepEqual(faults, []);
  await page.close();
}

const endpoints = (page) => page.locator(".endpoint:visible").allTextContents();

try {
  await withPage("shop", async (page) => {
    assert.equal((await endpoints(page)).length, 34);
    await page.fill("#filter", "INVOICES pdf");
    assert.deepEqual(await endpoints(page), ["GET /invoices/{id}.csv", "GET /invoices/{id}.pdf"]);
    assert.equal(await page.locator(".tool:visible").count(), 1);
    await page.fill("#filter", "customers");
    await page.click("label.create");
    assert.deepEqual(await endpoints(page), ["POST /customers"]);
    await page.fill("#filter", "no such thing");
    assert.equal(await page.textContent("#matches"), "0 matches");
  });

  await withPage("changes", async (page) => {
    assert.match(await page.textContent("#breaking"), /action-removed.*GET \/orders\/search/s);
    assert.equal(await page.locator("del").first().textContent(), "Find");
    assert.equal(await page.locator("ins").first().textContent(), "Look up");
  });

  await withPage("hostile", async (page) => {
    assert.equal(await page.locator("#planted, img").count(), 0);
    assert.equal(await page.locator("script").count(), 1);
    assert.deepEqual(await endpoints(page), ['GET /notes/"><img id=planted src=planted.png>']);
  });

  await withPage("github", async (page) => {
    assert.equal(await page.locator(".endpoint").count(), 1234);
    const slowest = await page.evaluate(() => {
      const input = document.querySelector("#filter");
      const type = (value) => {
        const start = performance.now();
        input.value = value;
        input.dispatchEvent(new Event("input", { bubbles: true }));
        document.body.getBoundingClientRect();
        return performance.now() - start;
      };
      return Math.max(...["g", "gi", "gis", "gist", "gists", ""].map(type));
    });
    console.log(`slowest keystroke at 1,234 operations, with layout: ${Math.round(slowest)} ms`);
    await page.fill("#filter", "put /gists/{gist_id}/star");
    assert.ok((await endpoints(page)).includes("PUT /gists/{gist_id}/star"));
  });
} finally {
  await browser.close();
}
