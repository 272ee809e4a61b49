// The official client finds oidc-provider through the server's challenge, gets a token and calls.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";

import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import Provider from "oidc-provider";

const { TOOLFOLD, MAP, PORT } = process.env;
const resource = `http://127.0.0.1:${PORT}/mcp`;
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

async function listen(server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

const seen = [];
const api = await listen(
  createServer((request, response) => {
    seen.push(request);
    response.writeHead(200, { "content-type": "application/json" }).end('{"id":"c1"}');
  }),
);

const authority = createServer();
const issuer = await listen(authority);
const provider = new Provider(issuer, {
  jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: "one" }] },
  clients: [
    {
      client_id: "robot",
      client_secret: "robot-secret",
      grant_types: ["client_credentials"],
      redirect_uris: [],
      response_types: [],
    },
  ],
  ttl: { ClientCredentials: 600 },
  features: {
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
    },
  },
});
authority.on("request", provider.callback());

writeFileSync("policy.yaml", "version: 1\ndefault: allow\nrules: [confirm: {effect: delete}]\n");
const flags = { http: PORT, issuer, audience: resource, "base-url": api, state: "state.db", policy: "policy.yaml" };
const words = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
const server = spawn(TOOLFOLD, ["serve", MAP, ...words], {
  env: { ...process.env, TILL_TOKEN: "the-servers-own" },
  stdio: ["ignore", "ignore", "pipe"],
});
process.on("exit", () => server.kill());
after(() => server.kill());
await new Promise((resolve, reject) => {
  server.stderr.on("data", (text) => `${text}`.includes("Listening") && resolve());
  server.on("exit", () => reject(new Error("the server did not start")));
});

// Makes one call. A client that has no `answer` declares no means to ask its user.
async function call(mode, name, args, answer) {
  const capabilities = answer ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "interop", version: "1" }, { capabilities, versionNegotiation: { mode } });
  if (answer) client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  const authProvider = new ClientCredentialsProvider({
    clientId: "robot",
    clientSecret: "robot-secret",
    expectedIssuer: issuer,
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(resource), { authProvider }));
  try {
    seen.length = 0;
    return (await client.callTool({ name, arguments: args })).structuredContent;
  } finally {
    await client.close();
  }
}

for (const [era, mode] of [["legacy", "legacy"], ["modern", { pin: "2026-07-28" }]]) {
  const remove = (answer) => call(mode, "delete_till", { action: "void", id: "c1" }, answer);

  test(`a ${era} client gets a token and calls, and the API never sees that token`, async () => {
    assert.deepEqual(await call(mode, "read_till", { action: "get", id: "c1" }), { data: { id: "c1" } });
    assert.deepEqual(seen.map(({ headers }) => headers.authorization), ["Bearer the-servers-own"]);
  });

  test(`a gated delete is stopped for a ${era} client that cannot ask, or declines`, async () => {
    assert.equal((await remove()).error, "confirmation_required");
    assert.equal(seen.length, 0);
    assert.ok((await remove(() => ({ action: "decline" }))).error);
    assert.equal(seen.length, 0);
  });

  test(`a gated delete goes through once a ${era} client's user agrees`, async () => {
    const agree = ({ requestedSchema }) => ({
      action: "accept",
      content: Object.fromEntries(Object.keys(requestedSchema.properties).map((name) => [name, true])),
    });
    assert.deepEqual(await remove(agree), { data: { id: "c1" } });
    assert.deepEqual(seen.map(({ method }) => method), ["DELETE"]);
  });
}

async function issued(audience) {
  const response = await fetch(`${issuer}/token`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa("robot:robot-secret")}` },
    body: new URLSearchParams({ grant_type: "client_credentials", resource: audience }),
  });
  return (await response.json()).access_token;
}

// The issuer's own token with claims that it would not issue, under its own key or none.
async function altered(changes, alg = "RS256") {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const claims = JSON.parse(Buffer.from((await issued(resource)).split(".")[1], "base64url"));
  const text = `${encode({ alg, kid: "one", typ: "at+jwt" })}.${encode({ ...claims, ...changes })}`;
  return `${text}.${alg === "none" ? "" : sign("sha256", Buffer.from(text), privateKey).toString("base64url")}`;
}

for (const [kind, token, status] of [
  ["signed again with no change", () => altered({}), 200],
  ["for another audience", () => issued("https://other.example/mcp"), 401],
  ["with no audience", () => altered({ aud: undefined }), 401],
  ["that has expired", () => altered({ exp: Math.floor(Date.now() / 1000) - 2 }), 401],
  ["that is unsigned", () => altered({}, "none"), 401],
]) {
  test(`a token ${kind} gets ${status}`, async () => {
    seen.length = 0;
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const params = { name: "read_till", arguments: { action: "list" }, _meta };
    const response = await fetch(resource, {
      method: "POST",
      headers: {
        authorization: `Bearer ${await token()}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": "tools/call",
        "mcp-name": params.name,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    assert.equal(response.status, status);
    assert.equal(seen.length, status === 200 ? 1 : 0);
  });
}
