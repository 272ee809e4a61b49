"""A stand-in for a model's provider, on loopback, and `toolfold eval --live` against it."""

import json
import os
import subprocess
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent

# From the query and the results so far to the last words, or to a tool's name and arguments.
Script = Callable[[str, list[str]], str | tuple[str, dict[str, Any]]]


def evaluate(script: Script, source: str, jobs: Path, *flags: str) -> Any:
    """The report of a run in which `script` plays the model."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
            results = [it["content"] for it in messages if it["role"] == "tool"]
            move = script(messages[1]["content"], results)
            message: dict[str, Any] = {"role": "assistant", "content": move}
            if not isinstance(move, str):
                function = {"name": move[0], "arguments": json.dumps(move[1])}
                call = {"id": f"call-{len(results)}", "type": "function", "function": function}
                message |= {"content": None, "tool_calls": [call]}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [os.environ["TOOLFOLD"], "eval", source, str(jobs), "--live", *flags]
        command += ["--base-url", os.environ["JOBS_URL"], "--format", "json", "--no-cache"]
        command += ["--model", "scripted", "--retries", "0"]
        command += ["--provider-url", f"http://127.0.0.1:{server.server_port}/v1"]
        try:
            return json.loads(subprocess.check_output(command))
        finally:
            server.shutdown()
