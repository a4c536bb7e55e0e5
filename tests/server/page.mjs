// Uses the web page in headless Chromium. Arguments: the browser, the page's address, and a folder for screenshots.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import process from "node:process";
import { chromium } from "playwright-core";

const [executablePath, address, folder] = process.argv.slice(2);
const PREFIX = "PREFIX : <http://bakery.example/terms#>\n";
const MARKUP = '<img src=x onerror=\\"document.title=1\\">';

const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
const faults = [];
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => /Content Security/.test(message.text()) && faults.push(message.text()));
page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));

const texts = (selector) => page.locator(selector).allTextContents();
const shoot = (name) => page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });

async function signIn() {
  await page.goto(address);
  await page.fill("#token", "sesame");
  await page.keyboard.press("Enter");
  await page.waitForSelector("#sources .up");
}

async function enter(query) {
  await page.locator(".CodeMirror, #query").filter({ visible: true }).click();
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(query);
}

/** Returns the status line. */
async function press(button) {
  await page.click(button);
  await page.waitForSelector("#stop:disabled");
  return page.textContent("#status");
}

await signIn();
assert.deepEqual(await texts("#sources b"), ["shop", "recipes", "recalls", "gone"]);
assert.match(await page.textContent("#sources li:has(.down)"), /cannot be reached/);

await enter(await readFile(`${folder}/recall.rq`, "utf8"));
assert.ok((await texts(".cm-keyword")).includes("SELECT"));
assert.match(await press("#run"), /^3 rows/);
assert.deepEqual(await texts("tbody tr:nth-child(2) td"),
  ["Harbour Café", "555-0101", "Almond croissant", "60", "peanut in ground almonds"]);
await shoot("table");

await page.selectOption("#format", "CSV");
const [download] = await Promise.all([page.waitForEvent("download"), press("#download")]);
assert.match(await readFile(await download.path(), "utf8"), /^customer,phone.*\r\nHillside School,555-0102/);

await press("#analyze");
assert.match((await texts("svg .figures"))[0], /^3 rows, [\d.]+ m?s$/);
await page.locator("svg g", { hasText: /\d requests? to shop/ }).first().click();
assert.match(await page.textContent("#output pre"), /SELECT[^]*FROM/);
await shoot("plan");

await enter(`${PREFIX}SELECT * { ?food :name ?name ; ?property ?value BIND("${MARKUP}\\n\\t"@en AS ?markup) }`);
await press("#run");
assert.equal((await texts("td:last-child"))[0], `${MARKUP.replaceAll("\\", "")}\n\t@en`);
for (const button of ["#run", "#explain"]) {
  await press(button);
  assert.equal(await page.locator("img").count(), 0);
}

await enter(`${PREFIX}SEL`);
await page.keyboard.press("Control+Space");
await page.keyboard.press("Enter");
await page.keyboard.type(" * { ?food :made");
await page.waitForSelector(".CodeMirror-hint:only-child");
await shoot("completion");
await page.keyboard.press("Enter");
await page.keyboard.type(" }");
await press("#run");
assert.match(await page.textContent(".error"), /SELECT \* \{ \?food :madeWith \}\n.*\^/);
await shoot("error");

await enter(`SELECT * { ${[..."abcdefghijkl"].map((name) => `VALUES ?${name} { 0 1 2 3 4 5 6 7 8 9 }`).join(" ")} }`);
assert.match(await press("#run"), /^The first 1,000 rows/);
await page.click("#analyze");
assert.match(await press("#stop"), /^Stopped/);

// As a build without npm serves it.
await page.route("**/codemirror.js", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
await signIn();
await enter("ASK {}");
await press("#run");
assert.deepEqual([await texts(".CodeMirror"), await texts("#output")], [[], ["true"]]);

assert.deepEqual(faults, []);
await browser.close();
