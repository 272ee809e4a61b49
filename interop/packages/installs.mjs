// Installs each package as a user would, and has what it installs serve Gitea. Started by run.sh.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { PACKAGES, GITEA_URL, GITEA_TOKEN, ...surroundings } = process.env;
const SPEC = `${GITEA_URL}/swagger.v1.json`;
const API = `${GITEA_URL}/api/v1`;
const built = (ending) => readdirSync(PACKAGES).filter((it) => it.endsWith(ending)).map((it) => join(PACKAGES, it));
const installed = (path) => new URL(`node_modules/${path}`, import.meta.url).pathname;
const run = (command, ...args) => execFileSync(command, args, { encoding: "utf8", env: surroundings });
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

execFileSync("tar", ["xzf", built(".tar.gz")[0], "--strip-components=1"]);
const unpacked = resolve("toolfold");
run(unpacked, "init", SPEC, "--only", "* /user/repos");
const { routes } = JSON.parse(run(unpacked, "inspect", "toolfold.yaml", "--format", "json"));
const serving = ["serve", resolve("toolfold.yaml"), "--base-url", API];

/** Makes a repository through the server, and finds it both through the server and in Gitea. */
async function serves(name, { command, args, env = { GITEA_TOKEN } }) {
  const client = new Client({ name: "installs", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: { ...surroundings, ...env }, cwd: "/" }));
  const call = async (operation, given) => {
    const { tool, select } = routes.find((route) => route.operation === operation);
    const result = await client.callTool({ name: tool, arguments: { ...select, ...given } });
    assert.ok(!result.isError, JSON.stringify(result));
    return JSON.stringify(result.structuredContent);
  };
  try {
    await call("POST /user/repos", { name });
    assert.match(await call("GET /user/repos"), new RegExp(name));
    assert.equal((await fetch(`${API}/repos/tester/${name}`)).status, 200);
  } finally {
    await client.close();
  }
}

/** The entry that `config --write` leaves must outlive the cache that the command ran from. */
async function configures(name, [command, ...args], cache) {
  run(command, ...args, "config", "cursor", "toolfold.yaml", "--write", "--name", name, "--base-url", API);
  rmSync(cache, { recursive: true });
  const entry = readJson(".cursor/mcp.json").mcpServers[name];
  await serves(name, { ...entry, env: { ...entry.env, GITEA_TOKEN } });
  rmSync(entry.command);
}

test("there is no Rust", () => {
  for (const program of ["cargo", "rustc"]) assert.equal(spawnSync(program).error.code, "ENOENT");
});

test("the archive", () => serves("from-archive", { command: unpacked, args: serving }));

test("the wheel, through uvx", async () => {
  const args = ["--from", built(".whl")[0], "toolfold"];
  await serves("from-uvx", { command: "uvx", args: [...args, ...serving] });
  await configures("after-uvx", ["uvx", ...args], ".cache/uv");
});

test("the npm packages, installed", async () => {
  run("npm", "install", "--global", "--prefix", resolve("npm"), "--ignore-scripts", ...built(".tgz"));
  const command = resolve("npm/bin/toolfold");
  await serves("from-npm", { command, args: serving });
  assert.equal(spawnSync(command, ["no-such-command"]).status, 2);

  // The server ends on a signal in its own way, and its launcher must end the same way.
  const endings = [];
  for (const program of [unpacked, command]) {
    const server = spawn(program, serving, { stdio: ["pipe", "pipe", "inherit"] });
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
    await once(server.stdout, "data");
    server.kill("SIGTERM");
    endings.push(await once(server, "close"));
  }
  assert.deepEqual(endings[1], endings[0]);
});

test("the npm packages, through npx", () => {
  const packages = built(".tgz").map((file) => `--package=${file}`);
  return configures("after-npx", ["npx", ...packages, "toolfold"], ".npm/_npx");
});

test("a bundle", async () => {
  const mcpb = (...args) => run("node", installed(".bin/mcpb"), ...args);
  run(unpacked, "bundle", "toolfold.yaml", "--out", "gitea.mcpb", "--base-url", API);
  const extensionPath = resolve("some extension");
  mcpb("unpack", "gitea.mcpb", extensionPath);
  assert.match(mcpb("validate", join(extensionPath, "manifest.json")), /passes/);
  const manifest = readJson(join(extensionPath, "manifest.json"));
  assert.equal(manifest.user_config.gitea_token.sensitive, true);
  const userConfig = { gitea_token: GITEA_TOKEN, toolfold_base_url: API };
  const host = { manifest, extensionPath, userConfig, systemDirs: {}, pathSeparator: "/" };
  const launch = await getMcpConfigForManifest(host);
  await serves("from-bundle", launch);
  // Some hosts leave the settings that were not filled in as they stand in the manifest.
  const env = { ...manifest.server.mcp_config.env, GITEA_TOKEN, TOOLFOLD_BASE_URL: API };
  await serves("from-lax-host", { ...launch, env });
});

test("the tutorial's four commands, typed as they stand", async () => {
  const lines = readFileSync(new URL("tutorial.md", import.meta.url), "utf8").match(/```sh\n(.*?)\n```/s)[1].split("\n");
  assert.equal(lines.length, 4);
  const env = { ...surroundings, PATH: `${resolve(".local/bin")}:${surroundings.PATH}` };
  const said = lines.map((line) => {
    const typed = line.replace("https://git.example", GITEA_URL).replace("./toolfold-", `${PACKAGES}/toolfold-`);
    return execFileSync("sh", ["-c", typed], { encoding: "utf8", env, input: `${GITEA_TOKEN}\n`, stdio: "pipe" });
  });
  assert.match(said[2], /GET \/user succeeded/);

  const [{ command, args, env: passed }] = Object.values(readJson(".mcp.json").mcpServers);
  const client = new Client({ name: "installs", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: { ...surroundings, ...passed } }));
  const inspected = JSON.parse(run(unpacked, "inspect", SPEC, "--format", "json"));
  const { tool, select, nest } = inspected.routes.find((route) => route.operation === "GET /user");
  const result = await client.callTool({ name: tool, arguments: nest ? { ...select, [nest]: {} } : select });
  await client.close();
  assert.equal(result.structuredContent.data.login, "tester");
});
