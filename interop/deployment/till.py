"""The API of openapi.yaml on loopback. It counts its side effects, and fails by a seed."""

import json
import random
import socket
import struct
import threading
import time
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Each fault, and whether the write takes effect in spite of it.
FAULTS = {
    "reset before": False,
    "reset after": True,
    "500 before": False,
    "503 after": True,
    "429": False,
    "slow": True,
    "too slow": True,
}


class Till(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, seed: int = 0, fault_rate: float = 0, timeout: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.seed, self.fault_rate, self.patience = seed, fault_rate, timeout
        self.lock = threading.Lock()
        # All by amount, which is how the callers tell their writes apart.
        self.effects: defaultdict[int, list[str]] = defaultdict(list)
        self.faults: defaultdict[int, list[str]] = defaultdict(list)
        self.requests: Counter[int] = Counter()
        self.by_key: dict[str, str] = {}
        self.deleted: set[str] = set()
        self.closed: set[int] = set()
        self.held: dict[int, threading.Event] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def hold(self, amount: int) -> threading.Event:
        """Has the next request about a write meet a rate limit, and tells when it has."""
        return self.held.setdefault(amount, threading.Event())

    def fault(self, amount: int) -> str:
        """The fault that the next request about a write meets, if any. The lock is held."""
        self.requests[amount] += 1
        dice = random.Random(f"{self.seed} {amount} {self.requests[amount]}")
        fault = dice.choice(list(FAULTS)) if dice.random() < self.fault_rate else ""
        if held := self.held.pop(amount, None):
            fault = "429"
            held.set()
        if fault:
            self.faults[amount].append(fault)
        return fault

    def write(self, amount: int, key: str | None, closes: bool) -> tuple[str, str]:
        """Returns the fault that this request meets, if any, and the id of its effect."""
        with self.lock:
            fault = self.fault(amount)
            if not FAULTS.get(fault, True):
                return fault, ""
            if closes:
                # Setting a value again is no second effect.
                self.closed.add(amount)
                key = f"close {amount}"
            if key in self.by_key:
                return fault, self.by_key[key]
            made = f"{amount}-{self.requests[amount]}"
            self.effects[amount].append(made)
            if key:
                self.by_key[key] = made
            return fault, made

    def undo(self, amount: int, fault: str) -> None:
        """Someone else reopens the tab, or deletes the charge."""
        with self.lock:
            self.faults[amount].append(fault)
            self.closed.discard(amount)
            self.deleted.update(self.effects[amount])

    def handle_error(self, *_: object) -> None:
        """A server that was killed or has timed out hangs up mid-request."""


class Handler(BaseHTTPRequestHandler):
    server: Till
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self) -> None:
        name = self.path.rsplit("/", 1)[-1]
        amount = name.split("-")[0]
        with self.server.lock:
            fault = self.server.fault(int(amount)) if amount.isdigit() else ""
        self.conclude(fault, 404 if name in self.server.deleted else 200, name)

    def do_DELETE(self) -> None:
        name = self.path.rsplit("/", 1)[-1]
        self.server.deleted.add(name)
        self.answer(200, {"id": name})

    def do_POST(self) -> None:
        amount = self.body()["amount"]
        fault, made = self.server.write(amount, self.headers["idempotency-key"], closes=False)
        self.conclude(fault, 201, made)

    def do_PATCH(self) -> None:
        amount = int(self.path.rsplit("/", 1)[-1])
        fault, made = self.server.write(amount, None, closes="increment" not in self.body())
        self.conclude(fault, 200, made)

    def body(self) -> dict[str, int]:
        body: dict[str, int] = json.loads(self.rfile.read(int(self.headers["content-length"])))
        return body

    def conclude(self, fault: str, status: int, name: str) -> None:
        time.sleep({"slow": 0.3, "too slow": 1.2}.get(fault, 0) * self.server.patience)
        if fault.startswith("reset"):
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            self.close_connection = True
        elif fault[:3].isdigit():
            self.answer(int(fault[:3]), {"message": "Something went wrong."})
        else:
            self.answer(status, {"id": name})

    def answer(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
