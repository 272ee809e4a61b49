"""host.py URL REQUEST COMMAND...: lets the model at URL call one tool of a stdio MCP server."""

import json
import subprocess
import sys
import urllib.request
from typing import Any

# The words of `toolfold eval`, so that the server's prompt cache serves both.
BRIEFING = "Carry out the user's request with the tools. Do not ask questions."


def main(url: str, request: str, command: list[str]) -> None:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        hello = {"name": "local-model", "version": "1"}
        opening = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": hello}
        ask(server, "initialize", opening)
        tell(server, {"method": "notifications/initialized"})
        message = complete(url, request, ask(server, "tools/list", {})["tools"])
        print("user: ", request)
        if not message.get("tool_calls"):
            sys.exit(f"the model called no tool: {message}")
        call = message["tool_calls"][0]["function"]
        print("model:", call["name"], call["arguments"])
        arguments = json.loads(call["arguments"])
        result = ask(server, "tools/call", {"name": call["name"], "arguments": arguments})
        print("tool: ", result["content"][0]["text"])
    sys.exit(bool(result.get("isError")))


def complete(url: str, request: str, tools: list[Any]) -> Any:
    functions = [
        {"name": it["name"], "description": it["description"], "parameters": it["inputSchema"]}
        for it in tools
    ]
    body = {
        "model": "smollm2",
        "messages": [{"role": "system", "content": BRIEFING}, {"role": "user", "content": request}],
        "tools": [{"type": "function", "function": function} for function in functions],
        "temperature": 0,
        "max_tokens": 100,
    }
    headers = {"content-type": "application/json"}
    post = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode(), headers)
    with urllib.request.urlopen(post, timeout=1800) as response:
        return json.load(response)["choices"][0]["message"]


def ask(server: subprocess.Popen[bytes], method: str, params: Any) -> Any:
    tell(server, {"id": method, "method": method, "params": params})
    assert server.stdout
    return json.loads(server.stdout.readline())["result"]


def tell(server: subprocess.Popen[bytes], message: dict[str, Any]) -> None:
    assert server.stdin
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    server.stdin.flush()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
