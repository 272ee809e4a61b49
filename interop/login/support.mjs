// A browser, and `toolfold login` as a person runs it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";

import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  timeout: 180_000,
});
after(() => browser.close());

/** Runs a command. `visit` gets a new page at the address that it prints, and all that it has said. */
export async function run(words, visit, env = {}) {
  const command = spawn(process.env.TOOLFOLD, words, { env: { ...process.env, ...env } });
  let [said, visiting] = ["", undefined];
  for (const stream of [command.stdout, command.stderr]) {
    stream.on("data", (text) => {
      said += text;
      const address = said.match(/^ {2}(http\S+)\n/m)?.[1];
      if (address && visit) {
        visiting ??= open(address, (page) => visit(page, said));
        visiting.catch(() => command.kill());
      }
    });
  }
  const [status] = await once(command, "close");
  await visiting;
  return { status, said };
}

async function open(address, visit) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  // Some sign-in pages ask for web fonts.
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(address);
  await visit(page);
  await page.close();
}
