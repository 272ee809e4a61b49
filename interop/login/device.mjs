// The device flow, found by OpenID discovery. The API is the issuer's own userinfo endpoint.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import Provider from "oidc-provider";

import { run } from "./support.mjs";

process.env.TOOLFOLD_LOGINS += "-of-people";
const server = createServer().listen(0, "127.0.0.1").unref();
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const grant_types = ["urn:ietf:params:oauth:grant-type:device_code", "refresh_token"];
const provider = new Provider(issuer, {
  clients: [{ client_id: "tv", client_secret: "tv-secret", grant_types, redirect_uris: [], response_types: [] }],
  features: { deviceFlow: { enabled: true } },
  rotateRefreshToken: true,
  ttl: { AccessToken: 4 },
});
server.on("request", provider.callback());

writeFileSync("people.json", JSON.stringify({
  openapi: "3.1.0",
  info: { title: "People", version: "1" },
  components: { securitySchemes: { id: { type: "openIdConnect", openIdConnectUrl: "/.well-known/openid-configuration" } } },
  security: [{ id: [] }],
  paths: { "/me": { get: {} } },
}));
const source = ["people.json", "--base-url", issuer];

function logIn(decide) {
  const visit = async (page, said) => {
    await page.fill("input[name=user_code]", said.match(/the code (\S+)/)[1]);
    await page.click("button[type=submit]");
    await decide(page);
  };
  return run(["login", ...source, "--client-id", "tv", "--device"], visit, { PEOPLE_CLIENT_SECRET: "tv-secret" });
}

test("a refusal on the other device is told", async () => {
  const { status, said } = await logIn((page) => page.click("button[name=abort]"));
  assert.equal(status, 2);
  assert.match(said, /the issuer refused: access_denied/);
});

test("consent on another device lasts past the token's end", async () => {
  const { status, said } = await logIn(async (page) => {
    await page.click("button[autofocus]");
    await page.fill("input[name=login]", "ann");
    await page.fill("input[name=password]", "any");
    await page.click("button[type=submit]");
    await page.getByText("Authorize").first().waitFor();
    await page.click("button[type=submit]");
    await page.getByText("Sign-in Success").waitFor();
  });
  assert.equal(status, 0, said);
  for (const wait of [0, 5000, 5000]) {
    await sleep(wait);
    assert.match((await run(["doctor", ...source, "--state", "people.db"])).said, /GET \/me succeeded/);
  }
});
