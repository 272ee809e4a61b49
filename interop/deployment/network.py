"""Checks TLS and proxies against loopback servers. network.sh makes the certificates."""

import json
import os
import select
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

SPEC = {"openapi": "3.1.0", "info": {"title": "T", "version": "1"}, "paths": {"/ping": {"get": {}}}}
MAP = (
    "{version: 1, spec: spec.json, tools: {read: {description: Read., actions: {ping: GET /ping}}}}"
)
tunnels: list[str] = []


class Handler(BaseHTTPRequestHandler):
    """Both the API, which answers with what it was asked for, and the proxy."""

    def do_GET(self) -> None:
        body = json.dumps(self.path).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self) -> None:
        tunnels.append(self.path)
        with socket.create_connection(("127.0.0.1", int(self.path.rsplit(":")[1]))) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def log_message(self, format: str, *args: object) -> None:
        pass


def start(scheme: str) -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if scheme == "https":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("api.pem", "api.key")
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"{scheme}://127.0.0.1:{server.server_port}"


def ping(base_url: str, *flags: str, **variables: str) -> Any:
    """The answer of a fresh server to one call, with no proxy settings but those given."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    messages: list[dict[str, Any]] = [
        {
            "id": 1,
            "method": "initialize",
            "params": {**hello, "clientInfo": {"name": "t", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "read", "arguments": {"action": "ping"}},
        },
    ]
    command = [os.environ["TOOLFOLD"], "serve", "toolfold.yaml", "--state", "state.db"]
    inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    with subprocess.Popen(
        [*command, "--base-url", base_url, *flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=inherited | variables,
    ) as server:
        assert server.stdin and server.stdout
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    return reply["result"]["structuredContent"]


def main() -> None:
    Path("spec.json").write_text(json.dumps(SPEC))
    Path("toolfold.yaml").write_text(MAP)
    secure, plain, proxy = start("https"), start("http"), start("http")
    direct, proxied = {"data": "/ping"}, {"data": f"{plain}/ping"}

    untrusted = ping(secure)
    assert not untrusted["retryable"] and "--ca-file" in untrusted["message"], untrusted
    assert ping(secure, "--ca-file", "ca.pem") == direct and not tunnels

    assert ping(secure, "--ca-file", "ca.pem", HTTPS_PROXY=proxy) == direct
    assert tunnels == [secure.removeprefix("https://")]
    assert ping(plain, "--proxy", proxy) == proxied
    assert ping(plain, "--proxy", secure, "--ca-file", "ca.pem") == proxied
    assert ping(plain, HTTP_PROXY=proxy) == proxied
    assert ping(plain, "--proxy", proxy, NO_PROXY="127.0.0.1") == direct
    print("private authority and proxies: fine")


if __name__ == "__main__":
    main()
