// Lists and calls the notes server with each official TypeScript client.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const clients = {
  "version 1": [ClientV1, TransportV1, {}],
  "version 2, legacy era": [Client, StdioClientTransport, {}],
  "version 2, modern era": [Client, StdioClientTransport, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
};

for (const [title, [Sdk, Transport, options]] of Object.entries(clients)) {
  test(title, async (t) => {
    const client = new Sdk({ name: "interop", version: "1" }, options);
    await client.connect(new Transport({ command: process.env.SERVER, env: process.env }));
    t.after(() => client.close());
    const call = (name, args) => client.callTool({ name, arguments: args });

    const { tools } = await client.listTools();
    assert.equal(tools.find((tool) => tool.name === "read_notes").annotations.readOnlyHint, true);

    const { id } = (await call("write_notes", { action: "create", title })).structuredContent.data;
    const read = await call("read_notes", { action: "get", note_id: id });
    assert.equal(read.structuredContent.data.title, title);

    const missing = await call("read_notes", { action: "get", note_id: 999 });
    assert.equal(missing.isError, true);
    assert.equal(missing.structuredContent.error, "not_found");
  });
}
