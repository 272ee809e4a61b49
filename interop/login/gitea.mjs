// Gitea's spec declares no OAuth, so the issuer is found at the API's origin.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { run } from "./support.mjs";

const { GITEA_URL, GITEA_TOKEN, TOOLFOLD, TOOLFOLD_LOGINS } = process.env;
delete process.env.GITEA_TOKEN;
const EXPIRY = 9000;
const source = ["toolfold.yaml", "--base-url", `${GITEA_URL}/api/v1`];
const kept = ["--state", "state.db", "--audit", "audit.jsonl"];
const { routes } = JSON.parse((await run(["inspect", "toolfold.yaml", "--format", "json"])).said.match(/^\{.*^\}/ms));

const registered = await fetch(`${GITEA_URL}/api/v1/user/applications/oauth2`, {
  method: "POST",
  headers: { authorization: `token ${GITEA_TOKEN}`, "content-type": "application/json" },
  body: JSON.stringify({ name: "toolfold", redirect_uris: ["http://127.0.0.1/callback"], confidential_client: false }),
});
const application = ["--client-id", (await registered.json()).client_id, "--no-browser"];

/** All that a log, a result or the terminal has shown. */
let shown = "";

async function logIn(person, decide = (page) => page.click("#authorize-app")) {
  const words = ["login", ...source, ...application, "--redirect-uri", "http://127.0.0.1:0/callback"];
  const ran = await run(words, async (page) => {
    await page.fill("#user_name", person);
    await page.fill("#password", `${person}-password`);
    await page.press("#password", "Enter");
    await page.waitForSelector("#authorize-app");
    await decide(page);
    await page.getByText("terminal").waitFor();
  });
  shown += ran.said;
  return ran;
}

async function start() {
  const args = ["serve", ...source, ...kept, "--log", "debug"];
  const transport = new StdioClientTransport({ command: TOOLFOLD, args, env: process.env, stderr: "pipe" });
  transport.stderr.on("data", (text) => (shown += text));
  const client = new Client({ name: "interop", version: "1" });
  await client.connect(transport);
  after(() => client.close());
  const call = async (operation, given = {}) => {
    const { tool, select, nest } = routes.find((route) => route.operation === operation);
    const result = await client.callTool({ name: tool, arguments: { ...select, ...(nest ? { [nest]: given } : given) } });
    shown += JSON.stringify(result);
    return result.structuredContent;
  };
  const whoami = async () => call("GET /user").then((it) => it.data?.login ?? it.message);
  return { call, whoami, close: () => client.close() };
}

const create = (server) => server.call("POST /user/repos", { name: "notes" });
const login = () => readdirSync(TOOLFOLD_LOGINS).find((name) => name.endsWith(".json"));

test("a refusal, a wrong state and a busy port each get a clear error", async () => {
  const refused = await logIn("ann", (page) => page.click("button[name=granted][value=false]"));
  assert.match(refused.said, /error: consent was refused \(access_denied/);
  const forged = await logIn("ann", async (page) => {
    const back = await page.inputValue("input[name=redirect_uri]");
    await page.goto(`${back}?code=stolen&state=forged`);
  });
  assert.match(forged.said, /error: .*wrong `state`/);
  const busy = createServer().listen(0, "127.0.0.1").unref();
  await once(busy, "listening");
  const uri = `http://127.0.0.1:${busy.address().port}/callback`;
  const blocked = await run(["login", ...source, ...application, "--redirect-uri", uri]);
  assert.match(blocked.said, /error: .*another program is using it/);
  assert.deepEqual([refused.status, forged.status, blocked.status], [2, 2, 2]);
});

test("one login serves a write, expiry, a restart and two servers at once", async () => {
  const first = await start();
  assert.match(await first.whoami(), /toolfold login \S+toolfold.yaml --base-url/);
  assert.match((await logIn("ann")).said, /Signed in.*in the keyring/);
  assert.equal((await create(first)).data.full_name, "ann/notes");

  await sleep(EXPIRY);
  assert.equal(await first.whoami(), "ann");
  await first.close();
  const servers = [await start(), await start()];
  for (let round = 0; round < 3; round++) {
    await sleep(EXPIRY);
    const names = await Promise.all([...servers, ...servers].map((server) => server.whoami()));
    assert.deepEqual(names, ["ann", "ann", "ann", "ann"]);
  }
  assert.equal((await create(servers[0])).replayed, true);
  assert.equal((await run(["doctor", ...source, ...kept])).status, 0);
});

test("a new login is the same caller, and another account is not", async () => {
  const server = await start();
  await logIn("ann");
  assert.equal((await create(server)).replayed, true);
  await logIn("bob");
  const made = await create(server);
  assert.deepEqual([made.data.full_name, made.replayed], ["bob/notes", undefined]);
});

test("no token is in a log, a result, the ledger or the login's file", async () => {
  const files = readdirSync(".").filter((name) => /^(state\.db|audit)/.test(name));
  const stored = [...files, `${TOOLFOLD_LOGINS}/${login()}`].map((file) => readFileSync(file, "latin1"));
  // Gitea's tokens are JWTs.
  for (const text of [shown, ...stored]) assert.doesNotMatch(text, /eyJ[\w-]{10,}\.eyJ/);
  assert.equal((await run(["logout", ...source])).status, 0);
  assert.equal(login(), undefined);
});
