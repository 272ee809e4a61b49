"""Runs the binary under test, and counts a spec's operations without its help."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

TOOLFOLD = os.environ.get("TOOLFOLD", "target/debug/toolfold")
METHODS = {"get", "put", "post", "delete", "patch", "head", "options"}


def toolfold(*arguments: object, status: int = 0) -> str:
    """What a command prints. It must end with `status`."""
    command = [TOOLFOLD, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, done.stderr
    return done.stdout


def inspect(source: Path) -> Any:
    return json.loads(toolfold("inspect", source, "--format", "json"))


def routes(source: Path) -> dict[str, Any]:
    """The route to each operation."""
    return {route["operation"]: route for route in inspect(source)["routes"]}


def endpoints(spec: Path) -> set[str]:
    """Those of a spec in one JSON file."""
    paths = json.loads(spec.read_bytes())["paths"]
    return {f"{method.upper()} {path}" for path in paths for method in METHODS & set(paths[path])}


class Server:
    """A client of `toolfold serve` over its standard streams."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        client = {"name": "interop", "version": "1"}
        self.ask(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
        )
        self.tell({"method": "notifications/initialized"})

    def tell(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method: str, params: Any) -> Any:
        self.tell({"id": 1, "method": method, "params": params})
        assert self.process.stdout
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, route: Any, arguments: dict[str, Any]) -> Any:
        given = {route["nest"]: arguments} if route["nest"] else arguments
        return self.ask(
            "tools/call", {"name": route["tool"], "arguments": {**route["select"], **given}}
        )["structuredContent"]
