// Takes docs/web-page.png of the demo. Run scripts/demo and scripts/test once, and then `node scripts/screenshot.mjs`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { chromium } from "playwright-core";

const demo = "examples/demo";
const server = spawn(resolve(process.env.WEFT_BIN ?? "build/bin", "weft"), ["serve", "-c", "catalog.toml"], { cwd: demo });
process.on("exit", () => server.kill());
const [greeting] = await once(server.stderr, "data");
const address = String(greeting).match(/web page at (\S+)/)?.[1];
if (!address) throw new Error(greeting);

const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--disable-lcd-text"] });
const page = await browser.newPage({ viewport: { width: 1180, height: 515 } });
await page.goto(address);
await page.waitForSelector("#sources .up");
await page.click(".CodeMirror");
await page.keyboard.press("Control+A");
await page.keyboard.insertText(readFileSync(`${demo}/recall.rq`, "utf8").replace("\n\n", "\n").trim());
await page.click("#run");
await page.waitForSelector("tbody tr");
await page.waitForSelector("#stop:disabled");
await page.screenshot({ path: "docs/web-page.png" });
await browser.close();
process.exit();
