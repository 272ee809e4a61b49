"""Many authenticated clients of both eras at once: every answer is checked, and memory watched."""

import argparse
import itertools
import json
import secrets
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from servers import HttpClient, HttpServer
from till import Till

# Memory is judged only on a run that outlasts the warming of pools and caches.
SHORTEST_JUDGED_RUN = 30
MOST_GROWTH = 1.1


def converse(address: str, token: str, number: int, till: Till, end: float) -> int:
    """Reads, writes and retries until `end`, and returns the number of calls."""
    client = HttpClient(address, token)
    if number % 2:
        client.open_session()
    rounds = 0
    for amount in itertools.count(number * 1_000_000):
        read = client.call("read_till", {"action": "get", "id": f"c{amount}"})
        assert read == {"data": {"id": f"c{amount}"}}, read
        write = {"action": "charge", "amount": amount}
        first, retry = client.call("write_till", write), client.call("write_till", write)
        assert [first.get("data", {}).get("id")] == till.effects[amount], first
        assert retry.get("data") == first["data"] and retry["replayed"], retry
        rounds += 1
        if time.monotonic() > end:
            break
    return rounds * 3


def resident_mib(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def main(folder: Path, clients: int, seconds: int) -> None:
    till, tokens = Till(), [secrets.token_hex(16) for _ in range(clients)]
    listed = [{"subject": f"client{n}", "token": token} for n, token in enumerate(tokens)]
    (folder / "tokens.json").write_text(json.dumps({"version": 1, "tokens": listed}))
    flags = ["--state", f"{folder}/load.db", "--tokens", f"{folder}/tokens.json"]
    server = HttpServer([*flags, "--base-url", till.url])
    try:
        with ThreadPoolExecutor(clients) as pool:
            end = time.monotonic() + seconds
            memory: list[float] = []
            talks = [
                pool.submit(converse, server.address, token, number, till, end)
                for number, token in enumerate(tokens)
            ]
            while time.monotonic() < end or not memory:
                memory.append(resident_mib(server.child.pid))
                time.sleep(0.5)
            calls = sum(talk.result() for talk in talks)
    finally:
        server.kill()

    print(f"{clients} clients for {seconds} s: {calls} calls, no wrong answer")
    if seconds >= SHORTEST_JUDGED_RUN:
        size = len(memory) // 4
        quarters = [statistics.median(memory[n * size : (n + 1) * size]) for n in range(4)]
        print("  resident MiB by quarter:", *(f"{quarter:.1f}" for quarter in quarters))
        assert quarters[3] <= quarters[1] * MOST_GROWTH, "memory grows"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clients", type=int, default=256)
    parser.add_argument("--seconds", type=int, default=3)
    main(**vars(parser.parse_args()))
