"""The least of an MCP client, over stdio or HTTP, so that it adds little to what is measured."""

import http.client
import json
import os
import re
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

Json = Any
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


@dataclass
class Server:
    """How to start a contender, and the call by which it reads one repository."""

    command: list[str]
    read: Json = None
    env: dict[str, str] = field(default_factory=dict)
    over_http: bool = False

    def start(self) -> "Session":
        session = Http(self) if self.over_http else Stdio(self)
        session.request("initialize", HELLO)
        session.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return session


class Session(ABC):
    def __init__(self, command: list[str], env: dict[str, str], stream: int) -> None:
        self.last_id = 0
        self.child = subprocess.Popen(
            command,
            env={**os.environ, **env},
            stdin=stream,
            stdout=stream,
            stderr=subprocess.DEVNULL,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.wait()

    @abstractmethod
    def send(self, message: Json) -> None: ...

    @abstractmethod
    def receive(self) -> bytes: ...

    def begin(self, method: str, params: Json) -> None:
        self.last_id += 1
        self.send({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})

    def request(self, method: str, params: Json) -> bytes:
        self.begin(method, params)
        return self.receive()

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


class Stdio(Session):
    def __init__(self, server: Server) -> None:
        super().__init__(server.command, server.env, subprocess.PIPE)

    def send(self, message: Json) -> None:
        assert self.child.stdin
        self.child.stdin.write(json.dumps(message).encode() + b"\n")
        self.child.stdin.flush()

    def receive(self) -> bytes:
        assert self.child.stdout
        line: bytes = self.child.stdout.readline()
        return line


class Http(Session):
    def __init__(self, server: Server) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        super().__init__([*server.command, "--port", str(port)], server.env, subprocess.DEVNULL)
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
        }
        self.answer = b""
        while self.child.poll() is None:
            try:
                self.connection.connect()
                return
            except ConnectionRefusedError:
                time.sleep(0.002)

    def send(self, message: Json) -> None:
        self.connection.request("POST", "/mcp", json.dumps(message).encode(), self.headers)
        reply = self.connection.getresponse()
        if session := reply.getheader("mcp-session-id"):
            self.headers["mcp-session-id"] = session
        self.answer = reply.read()

    def receive(self) -> bytes:
        return self.answer[self.answer.find(b"{") :]


def succeeded(answer: bytes) -> None:
    """Fails unless the call reached the stand-in API, since an error would be quick too."""
    if b"octo/hello" not in answer or b'"isError":true' in answer:
        raise RuntimeError(f"the call failed: {answer[:400]!r}")
