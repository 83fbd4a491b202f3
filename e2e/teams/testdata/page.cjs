// Drives an HTML report in Chromium, and prints what it saw as JSON.
// Usage: node page.cjs CHROMIUM PAGE [SHOTS], where SHOTS is a folder for screenshots.
const { chromium } = require("playwright-core");
const axe = require("axe-core");
const { pathToFileURL } = require("node:url");

const [executablePath, file, shots] = process.argv.slice(2);

(async () => {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 1120, height: 800 } });
  const seen = { requests: [], errors: [], steps: {}, backgrounds: [], violations: [] };
  const url = pathToFileURL(file).href;
  page.on("request", (request) => request.url() === url || seen.requests.push(request.url()));
  page.on("console", (message) => seen.errors.push(message.text()));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("dialog", (dialog) => (seen.errors.push("a dialog opened"), dialog.dismiss()));
  await page.goto(url);

  seen.names = await page.locator("#grid tbody b").allTextContents();
  seen.drifted = await page.locator("#grid td .drift").allTextContents();
  seen.elements = await page.locator("script, img, iframe").count();
  seen.tokens = (await page.locator("#tokens").allInnerTexts()).join("");
  seen.bars = await page.locator(".bar rect").evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
  const step = async (name) => (seen.steps[name] = await page.locator(".finding:visible .rule").allTextContents());
  const reset = () => page.evaluate(() => (document.forms[0].reset(), document.forms[0].dispatchEvent(new Event("input"))));

  await page.evaluate(axe.source);
  for (const [name, colorScheme, width] of [["light", "light", 1120], ["dark", "dark", 1120], ["phone", "light", 375]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    seen.backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    seen.overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    if (shots) {
      // The picture ends after a whole finding.
      const last = await page.locator(".finding").nth(Math.min(2, (await page.locator(".finding").count()) - 1)).boundingBox();
      await page.screenshot({ path: `${shots}/${name}.png`, fullPage: true, clip: { x: 0, y: 0, width, height: last.y + last.height + 6 } });
      await page.screenshot({ path: `${shots}/${name}-whole.png`, fullPage: true });
    }
    const { violations } = await page.evaluate(() => axe.run({ preload: false }));
    seen.violations.push(...violations.map((v) => `${name}: ${v.id}: ${v.nodes[0].html}`));
  }

  // From here on, the keyboard alone.
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.evaluate((s) => document.activeElement.matches(s), selector)); presses++) {
      if (presses > 100) throw new Error(`Tab never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await step("all");
  await tabTo("a[data-server]");
  await page.keyboard.press("Enter");
  await step("first server");
  await reset();
  await tabTo("[name=severity][value=medium]");
  await page.keyboard.press("Space");
  await step("no medium");
  seen.status = await page.locator("#shown").textContent();
  await reset();
  await tabTo("[name=client]");
  await page.keyboard.press("ArrowDown");
  await step("first client");
  await reset();
  await tabTo("[name=words]");
  await page.keyboard.type("cve-2025 FILESYSTEM\n");
  await step("search");

  await browser.close();
  console.log(JSON.stringify(seen));
})().catch((error) => (console.error(error), process.exit(1)));
