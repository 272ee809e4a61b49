#!/usr/bin/env python3
"""Builds a call from each task's expected request, and checks that it sends that request.

replay_tasks.py FOLDER...

A folder holds `openapi.*` and `tasks.jsonl`, whose lines have `gold` (the operation) and `request`
(`url`, `method`, `params`, `data`, `headers`). Every call goes to a loopback API. A request that
cannot be reproduced must contradict the spec in one of the known ways, or the exit status is 1.
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from driver import TOOLFOLD, Server, routes

SAME = "reproduced"
OTHER_ENCODING = "same values, in the body encoding that the spec declares"
OTHER_PLACE = "same values, in the place that the spec declares"
OTHER_TYPE = "same values, but quoted numbers are sent as the numbers that the spec declares"
UNDECLARED = "uses a parameter that the spec does not declare"
CREDENTIAL = "passes a credential, which is a setting and not an argument"
INVALID = "breaks the spec's schema, so it is refused with nothing sent"
UNEXPLAINED = "UNEXPLAINED"


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, Any]
    body: dict[str, Any]
    media_type: str

    @classmethod
    def expected(cls, given: Any) -> "Request":
        url = urlsplit(given["url"])
        query = {**dict(parse_qsl(url.query)), **(given.get("params") or {})}
        media_type = given["headers"].get("Content-Type", "").split(";")[0]
        return cls(
            given["method"].upper(), unquote(url.path), query, given.get("data") or {}, media_type
        )


class Recorder(BaseHTTPRequestHandler):
    seen: list[Request]
    wanted: Request

    def answer(self) -> None:
        if self.command == "GET" and self.wanted.method == "PUT":
            # The read before a merge finds nothing that the task would not send.
            self.reply(200, json.dumps(self.wanted.body).encode())
            return
        url = urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("content-length", 0)))
        body = fields_of(self.headers.get("content-type", ""), content)
        self.seen.append(
            Request(
                self.command,
                unquote(url.path),
                pairs_of(url.query),
                body,
                self.headers.get_content_type(),
            )
        )
        # A refusal frees the ledger's key, so two tasks may send the same write.
        self.reply(400, b"")

    def reply(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, format: str, *args: object) -> None:
        pass


def pairs_of(text: str) -> dict[str, Any]:
    values = defaultdict(list)
    for name, value in parse_qsl(text, keep_blank_values=True):
        values[name].append(value)
    return {name: ",".join(given) for name, given in values.items()}


def fields_of(content_type: str, content: bytes) -> Any:
    if "json" in content_type:
        return json.loads(content)
    if "multipart" in content_type:
        parts: Any = message_from_bytes(
            f"content-type: {content_type}\r\n\r\n".encode() + content
        ).get_payload()
        return {
            part.get_param("name", header="content-disposition"): part.get_payload(
                decode=True
            ).decode()
            for part in parts
        }
    return pairs_of(content.decode())


def as_text(values: dict[str, Any]) -> dict[str, str]:
    """Values as a query or a form carries them, where there are no types."""

    def text(value: Any) -> str:
        if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            return ",".join(map(text, value))
        return (
            value
            if isinstance(value, str)
            else json.dumps(value, separators=(",", ":"), ensure_ascii=False)
        )

    return {name: text(value) for name, value in values.items()}


def unquoted(wanted: Any, sent: Any) -> Any:
    """What was wanted, with a number wherever one was sent for its own digits."""
    if isinstance(wanted, dict) and isinstance(sent, dict):
        return {name: unquoted(value, sent.get(name)) for name, value in wanted.items()}
    return sent if isinstance(sent, int | float) and wanted == json.dumps(sent) else wanted


@contextmanager
def serving(spec: Path) -> Iterator[Server]:
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as api,
        tempfile.TemporaryDirectory() as scratch,
    ):
        threading.Thread(target=api.serve_forever, daemon=True).start()
        flags = [
            "--base-url",
            f"http://127.0.0.1:{api.server_port}",
            "--state",
            f"{scratch}/state.db",
        ]
        # An empty environment holds no credential that could be sent, and no proxy.
        pipe = subprocess.PIPE
        command = [TOOLFOLD, "serve", str(spec), *flags]
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env={}
        ) as process:
            yield Server(process)
        api.shutdown()


def values_of(template: str, wanted: Request) -> dict[str, Any]:
    """The request's values, keyed as routes key them."""
    names = re.findall(r"{(.*?)}", template)
    found = re.search(re.sub(r"\\{.*?\\}", "([^/]+)", re.escape(template)) + "$", wanted.path)
    places = {
        "path": dict(zip(names, found.groups() if found else (), strict=False)),
        "query": wanted.query,
        "body": wanted.body,
    }
    return {
        f"{place}:{name}": value
        for place, values in places.items()
        for name, value in values.items()
    }


def replay(server: Server, route: Any, wanted: Request) -> tuple[str, str]:
    """The kind of outcome, and its particulars."""
    names = route["arguments"]
    anywhere = {key.split(":")[-1]: name for key, name in names.items()}
    arguments = {}
    for key, value in values_of(route["operation"].split()[1], wanted).items():
        name = names.get(key) or anywhere.get(key.split(":")[-1])
        if name is None:
            return CREDENTIAL if re.search("token|secret", key) else UNDECLARED, key
        arguments[name] = value
    Recorder.seen, Recorder.wanted = [], wanted
    answer = server.call(route, arguments)
    if not Recorder.seen:
        kind = INVALID if answer.get("error") == "invalid_arguments" else UNEXPLAINED
        return kind, answer.get("message", "").split(" The action takes")[0]
    return compare(Recorder.seen[0], wanted)


def compare(sent: Request, wanted: Request) -> tuple[str, str]:
    if sent.method == wanted.method and wanted.path.endswith(sent.path):
        same_body = (
            sent.body == wanted.body
            if "json" in sent.media_type
            else sent.body == as_text(wanted.body)
        )
        if same_body and sent.query == as_text(wanted.query):
            same_type = not wanted.body or sent.media_type == wanted.media_type
            return (
                (SAME, "")
                if same_type
                else (OTHER_ENCODING, f"{sent.media_type} for {wanted.media_type}")
            )
        if sent.query == as_text(wanted.query) and sent.body == unquoted(wanted.body, sent.body):
            return OTHER_TYPE, json.dumps(wanted.body)
        if set(sent.query) != set(wanted.query) and as_text(sent.query | sent.body) == as_text(
            wanted.query | wanted.body
        ):
            return OTHER_PLACE, ", ".join(sorted(set(sent.query) ^ set(wanted.query)))
    return UNEXPLAINED, f"sent {sent}, wanted {wanted}"


def check(folder: Path) -> bool:
    spec = next(folder.glob("openapi.*"))
    route_to = routes(spec)
    outcomes = defaultdict(list)
    with serving(spec) as server:
        for task in map(json.loads, (folder / "tasks.jsonl").read_text().splitlines()):
            operation = task["gold"][0]
            kind, detail = replay(server, route_to[operation], Request.expected(task["request"]))
            outcomes[kind].append(f"{operation}: {detail}")
    print(f"{folder.name}: {sum(map(len, outcomes.values()))} tasks")
    for kind, cases in sorted(outcomes.items(), key=lambda outcome: -len(outcome[1])):
        print(f"  {len(cases):4} {kind}")
        for case in [] if kind in (SAME, OTHER_ENCODING) else cases:
            print(f"         {case}")
    return UNEXPLAINED not in outcomes


if __name__ == "__main__":
    verdicts = [check(Path(folder)) for folder in sys.argv[1:] or sys.exit(__doc__)]
    sys.exit(not all(verdicts))
