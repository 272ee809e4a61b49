"""Servers of the till as processes that can be killed, and minimal clients for them."""

import itertools
import json
import os
import re
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

Json = Any
SERVE = [os.environ["TOOLFOLD"], "serve", str(Path(__file__).parent / "toolfold.yaml")]
LEGACY, MODERN = "2025-11-25", "2026-07-28"
CLIENT = {"name": "interop", "version": "1"}
HELLO = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT}
META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": CLIENT,
}
PATIENCE = 120


class Lost(Exception):
    """The server went away before it answered."""


class Process:
    def __init__(self, flags: list[str]) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(SERVE + flags, stdin=pipe, stdout=pipe, stderr=pipe)

    def call(self, tool: str, arguments: Json) -> Json:
        """Returns the envelope of the result, or raises Lost."""
        raise NotImplementedError

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def discard_log(self) -> None:
        assert self.child.stderr
        threading.Thread(target=self.child.stderr.read, daemon=True).start()


class StdioServer(Process):
    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        self.discard_log()
        self.lock = threading.Lock()
        self.ids = itertools.count()
        self.waiting: dict[int, Future[Json]] = {}
        self.ended = False
        threading.Thread(target=self.read, daemon=True).start()
        self.request("initialize", HELLO)
        self.send({"method": "notifications/initialized"})

    def call(self, tool: str, arguments: Json) -> Json:
        reply = self.request("tools/call", {"name": tool, "arguments": arguments})
        return reply["result"]["structuredContent"]

    def request(self, method: str, params: Json) -> Json:
        reply: Future[Json] = Future()
        with self.lock:
            if self.ended:
                raise Lost
            number = next(self.ids)
            self.waiting[number] = reply
        self.send({"id": number, "method": method, "params": params})
        return reply.result(PATIENCE)

    def send(self, message: Json) -> None:
        assert self.child.stdin
        # One short write to a pipe is atomic, so threads need not take turns.
        line = json.dumps({"jsonrpc": "2.0", **message}) + "\n"
        with suppress(BrokenPipeError):
            os.write(self.child.stdin.fileno(), line.encode())

    def read(self) -> None:
        assert self.child.stdout
        for line in self.child.stdout:
            if line.endswith(b"\n") and "id" in (message := json.loads(line)):
                self.waiting.pop(message["id"]).set_result(message)
        with self.lock:
            self.ended = True
            for reply in self.waiting.values():
                reply.set_exception(Lost())


class HttpServer(Process):
    def __init__(self, flags: list[str]) -> None:
        super().__init__([*flags, "--http", "127.0.0.1:0"])
        assert self.child.stderr
        for line in self.child.stderr:
            if found := re.search(rb"Listening on http://(\S+)/mcp", line):
                self.address = found[1].decode()
                self.discard_log()
                return
        raise SystemExit("the server did not start")

    def call(self, tool: str, arguments: Json) -> Json:
        client = HttpClient(self.address)
        try:
            return client.call(tool, arguments)
        except (OSError, HTTPException) as fault:
            raise Lost from fault
        finally:
            client.connection.close()


class HttpClient:
    """One connection, of the modern era until it opens a session."""

    def __init__(self, address: str, token: str = "") -> None:
        self.connection = HTTPConnection(address, timeout=PATIENCE)
        self.headers = {
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
            **({"authorization": f"Bearer {token}"} if token else {}),
        }
        self.ids = itertools.count()

    def open_session(self) -> None:
        self.post({"id": next(self.ids), "method": "initialize", "params": HELLO}, {})
        self.headers["mcp-protocol-version"] = LEGACY
        self.post({"method": "notifications/initialized"}, {})

    def call(self, tool: str, arguments: Json) -> Json:
        params, headers = {"name": tool, "arguments": arguments}, {}
        if "mcp-session-id" not in self.headers:
            params["_meta"] = META
            headers = {"mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": tool}
        number = next(self.ids)
        text = self.post({"id": number, "method": "tools/call", "params": params}, headers)
        reply = json.loads(text[text.index("{") : text.rindex("}") + 1])
        assert reply["id"] == number, reply
        return reply["result"]["structuredContent"]

    def post(self, message: Json, headers: dict[str, str]) -> str:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.connection.request("POST", "/mcp", body, self.headers | headers)
        response = self.connection.getresponse()
        text = response.read().decode()
        assert response.status < 300, f"HTTP {response.status}: {text}"
        if session := response.headers["mcp-session-id"]:
            self.headers["mcp-session-id"] = session
        return text
