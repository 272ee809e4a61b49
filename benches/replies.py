#!/usr/bin/env python3
"""Measures the memory that one reply at the size limit takes, in many shapes.

replies.py [SHAPE...]    (TOOLFOLD names the binary; the default is the debug build)

Each shape gets a new server, which makes the call and then asks for the second page. The exit
status is 1 if its peak ever grows by over 12 times the reply. Needs Linux.
"""

import gzip
import json
import os
import random
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from peers.sessions import Json, Server, Session

TOOLFOLD = str(Path(os.environ.get("TOOLFOLD", "target/debug/toolfold")).resolve())
LIMIT, MOST = 16 << 20, 12
MAP = """version: 1
spec: api.json
tools:
  list: {description: List things., actions: {list: GET /things}}
  create: {description: Create a thing., actions: {create: POST /things}}
"""
RECORD = {"id": 1, "title": "A thing", "done": False, "owner": {"id": 2, "name": "ann"}}
FAT = {"body": "word " * 150, **{f"link_{n}_url": "https://example.com/a" for n in range(20)}}
# The server masks it wherever a reply holds it.
SECRET = "made-up-7f3a91c2"


def repeated(item: str, before: str = "[", between: str = ",", after: str = "]") -> bytes:
    count = (LIMIT - len(before + after)) // len(item + between)
    return (before + between.join([item] * count) + after).encode()


def compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def wide() -> bytes:
    return ("{" + ",".join(f'"{n:06x}":0' for n in range(LIMIT // 11)) + "}").encode()


def framed() -> bytes:
    """Members that every page repeats, at three levels around one list."""
    frames = "".join(f'{{"note":"{"x" * size}","in":' for size in (9000, 4500, 2200))
    return repeated("0", frames + "[", after="]}}}")


@dataclass
class Shape:
    body: Callable[[], bytes]
    action: str = "list"
    fields: tuple[str, ...] = ()
    label: str = "application/json"
    status: int = 200
    is_zipped: bool = False
    fails: bool = False


SHAPES = {
    "records": Shape(lambda: repeated(compact(RECORD))),
    "records, with fields": Shape(lambda: repeated(compact(RECORD)), fields=("id", "owner.name")),
    "records, gzip": Shape(lambda: repeated(compact(RECORD)), is_zipped=True),
    "records, from a write": Shape(lambda: repeated(compact(RECORD)), "create"),
    "fat records": Shape(lambda: repeated(compact(RECORD | FAT))),
    "tiny records": Shape(lambda: repeated('{"a":1}')),
    "zeros": Shape(lambda: repeated("0")),
    "zeros, from a write": Shape(lambda: repeated("0", '{"id":1,"errors":[', after="]}"), "create"),
    "empty lists": Shape(lambda: repeated("[]")),
    "exponents, with fields": Shape(lambda: repeated("1e15", '{"a":[', after="]}"), fields=("a",)),
    "one wide object": Shape(wide),
    "one wide object, with fields": Shape(wide, fields=("none",)),
    "deep nesting": Shape(lambda: repeated("[" * 120 + "]" * 120)),
    "too deep to parse": Shape(lambda: b"[" * (LIMIT // 2) + b"]" * (LIMIT // 2)),
    "repeated members": Shape(framed),
    "one long key": Shape(lambda: repeated("\\\\", '{"', "", '":1}')),
    "one long string": Shape(lambda: repeated("word", '"', " ", '"')),
    "escapes": Shape(lambda: repeated("\\u00e9\\n", '"', "", '"')),
    "echoed secrets": Shape(lambda: repeated(f'"{SECRET}"')),
    "text": Shape(lambda: repeated("a line", "", "\n", ""), label="text/plain"),
    "control characters": Shape(lambda: b"\x01" * LIMIT, label="text/plain"),
    "Windows-1252": Shape(lambda: b"\x80" * LIMIT, label="text/plain; charset=windows-1252"),
    "NDJSON": Shape(lambda: repeated('{"a":1}', "", "\n", ""), label="application/x-ndjson"),
    "XML": Shape(lambda: repeated("<a/>", "<all>", "", "</all>"), label="application/xml"),
    "binary": Shape(lambda: random.Random(1).randbytes(LIMIT), label="application/zip"),
    "an error": Shape(lambda: repeated("0"), status=400, fails=True),
    "an error inside a 200": Shape(
        lambda: repeated("[]", '{"ok":false,"errors":[', after="]}"), "create", fails=True
    ),
}


def serve(shape: Shape) -> ThreadingHTTPServer:
    body = shape.body()
    assert LIMIT * 0.99 < len(body) <= LIMIT
    sent = gzip.compress(body, 1) if shape.is_zipped else body

    class Api(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(shape.status)
            self.send_header("content-type", shape.label)
            self.send_header("content-encoding", "gzip" if shape.is_zipped else "identity")
            self.send_header("content-length", str(len(sent)))
            self.end_headers()
            with suppress(ConnectionError):  # Only the start of an error is read.
                self.wfile.write(sent)

        do_POST = do_GET

        def log_message(self, *_: object) -> None:
            pass

    api = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    return api


def call(session: Session, tool: str, arguments: Json) -> Json:
    answer = session.request("tools/call", {"name": tool, "arguments": arguments})
    return json.loads(answer)["result"]["structuredContent"]


def measure(shape: Shape, folder: Path) -> tuple[float, float]:
    """The server's peak in MiB, before the call and after it."""
    done = {"responses": {"200": {"description": "Done"}}}
    spec = {
        "openapi": "3.0.3",
        "info": {"title": "Things", "version": "1"},
        "paths": {"/things": {"get": done, "post": done}},
    }
    (folder / "api.json").write_text(json.dumps(spec))
    (folder / "toolfold.yaml").write_text(MAP)
    with serve(shape) as api:
        command = [TOOLFOLD, "serve", str(folder / "toolfold.yaml"), "--timeout", "600"]
        command += ["--base-url", f"http://127.0.0.1:{api.server_port}"]
        variables = {"TOOLFOLD_STATE": f"{folder}/state.db", "THINGS_HEADERS": f"X-Key: {SECRET}"}
        with Server(command, env=variables).start() as session:
            idle = session.peak_mib()
            fields = {"fields": shape.fields} if shape.fields else {}
            first = call(session, shape.action, fields)
            assert ("error" in first) == shape.fails and SECRET not in str(first), str(first)[:300]
            if not shape.fails:
                assert "data" in call(session, *first["more"]["next"].values())
            peak = session.peak_mib()
        api.shutdown()
    return idle, peak


def main() -> None:
    print("| Reply | Idle, MiB | Peak, MiB | Growth over the reply's size |\n|---|--:|--:|--:|")
    worst = 0.0
    for name in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            idle, peak = measure(SHAPES[name], Path(folder))
        times = (peak - idle) * 2**20 / LIMIT
        worst = max(worst, times)
        print(f"| {name} | {idle:.0f} | {peak:.0f} | {times:.1f}× |", flush=True)
    sys.exit(worst > MOST)


if __name__ == "__main__":
    main()
