"""Takes each measure and prints it as a row of a Markdown table. Started by benches/run.sh."""

import json
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from contenders import (
    ON_THIS_RUNTIME,
    REPOSITORY,
    ROOT,
    TOOLFOLD,
    WORK,
    generate_peer,
    peers,
    run,
    toolfold,
    toolfold_call,
)
from sessions import Server, succeeded

CALLS, WRITES, AT_ONCE = 1000, 20_000, 64
PEERS = ("fastmcp", "rmcp-openapi-server", "openapi-mcp-generator", "openapi-mcp-server")


def row(measure: str, ours: float, theirs: dict[str, float] | None = None) -> None:
    theirs = theirs or {}
    cells = [figure(theirs[peer]) if peer in theirs else "–" for peer in PEERS]
    lead = f"{min(theirs.values()) / ours:.1f}×" if theirs else "–"
    print(f"| {measure} | {figure(ours)} | {' | '.join(cells)} | {lead} |", flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def generate(url: str) -> None:
    def once(work: Callable[[Path], object]) -> float:
        return 1000 * seconds(partial(work, Path(tempfile.mkdtemp(dir=WORK), "out")))

    run(TOOLFOLD, "init", "github.json", "--map", "github.yaml")
    works: list[Callable[[Path], object]] = [
        lambda out: generate_peer("github", out, url),
        partial(run, TOOLFOLD, "generate", "github.yaml", "--out"),
        partial(run, TOOLFOLD, "generate", "github.json", "--out"),
    ]
    # They take turns, since a shared machine's speed changes within seconds.
    rounds = [[once(work) for work in works] for _ in range(21)]
    theirs, mapped, proposed = (median(times) for times in zip(*rounds, strict=True))
    for measure, ours in (("from its map", mapped), ("with the proposal", proposed)):
        row(f"Generate GitHub {measure}, ms", ours, {"openapi-mcp-generator": theirs})


def start(url: str) -> None:
    def once(server: Server) -> float:
        started = time.perf_counter()
        with server.start() as session:
            listing = session.request("tools/list", {})
            took = time.perf_counter() - started
        assert b"inputSchema" in listing
        return 1000 * took

    for api, title in (("gitea", "Gitea"), ("github", "GitHub")):
        theirs = {n: median(once(s) for _ in range(3)) for n, s in peers(api, url).items()}
        ours = median(once(toolfold(api, url)) for _ in range(51))
        row(f"Spawn to tool list, {title}, ms", ours, theirs)


def reads(server: Server) -> tuple[float, float]:
    """The median time of a read in milliseconds, and the peak memory after them all."""
    with server.start() as session:
        session.request("tools/list", {})
        times = [
            seconds(lambda: succeeded(session.request("tools/call", server.read)))
            for _ in range(CALLS)
        ]
        return 1000 * median(times), session.peak_mib()


def memory(url: str) -> None:
    theirs = {}
    for name, server in peers("github", url).items():
        try:
            theirs[name] = reads(server)[1]
        except RuntimeError as fault:
            print(f"{name} is left out: {fault}", file=sys.stderr)
    row("Peak memory after 1,000 calls, GitHub, MiB", reads(toolfold("github", url))[1], theirs)


def overhead(url: str) -> None:
    with socket.create_connection(("127.0.0.1", int(url.rsplit(":", 1)[1]))) as api:

        def call() -> None:
            api.sendall(b"GET /repos/octo/hello HTTP/1.1\r\nhost: api\r\n\r\n")
            succeeded(api.recv(4096))

        direct = 1000 * median(seconds(call) for _ in range(CALLS))
    on_stdio = {
        name: server for name, server in peers("gitea", url).items() if not server.over_http
    }
    theirs = {name: reads(server)[0] - direct for name, server in on_stdio.items()}
    row("Overhead of a read over stdio, ms", reads(toolfold("gitea", url))[0] - direct, theirs)


def writes(url: str) -> None:
    call = toolfold_call("gitea", "POST /repos/{owner}/{repo}/issues", REPOSITORY)

    def through_the_ledger() -> float:
        state = Path(tempfile.mkdtemp(dir=WORK), "state.db")
        with replace(toolfold("gitea", url), env={"TOOLFOLD_STATE": str(state)}).start() as session:
            started = time.perf_counter()
            for number in range(WRITES + AT_ONCE):
                if number >= AT_ONCE:
                    succeeded(session.receive())
                if number < WRITES:
                    arguments = {**call["arguments"], "title": f"Issue {number}"}
                    session.begin("tools/call", {**call, "arguments": arguments})
            return WRITES / (time.perf_counter() - started)

    def one_by_one() -> float:
        disk = sqlite3.connect(Path(tempfile.mkdtemp(dir=WORK), "disk.db"), isolation_level=None)
        disk.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE t(x)")
        took = seconds(lambda: [disk.execute("INSERT INTO t VALUES (1)") for _ in range(2000)])
        return 2000 / took

    rounds = [(through_the_ledger(), one_by_one()) for _ in range(5)]
    row("Durable writes a second, 64 at once", median(ours for ours, _ in rounds))
    row("The disk's single commits a second", median(disk for _, disk in rounds))


def rebuild(_: str) -> None:
    shutil.copytree(ROOT / "specs/shop", WORK / "shop", dirs_exist_ok=True)
    shutil.copy(WORK / "github.json", WORK / "changing.json")
    for title, spec, text in (
        ("shop", WORK / "shop/openapi.yaml", "List the events of an order"),
        ("GitHub", WORK / "changing.json", json.dumps("Get a repository")[:-1]),
    ):
        crate, times = WORK / f"rebuilt-{title}", []
        for _round in range(4):
            spec.write_text(spec.read_text().replace(text, f"{text} again", 1))
            run(TOOLFOLD, "generate", spec, "--out", crate, *ON_THIS_RUNTIME)
            times.append(seconds(partial(run, "cargo", "build", cwd=crate)))
        row(f"Debug rebuild after one operation changed, {title}, s", median(times[1:]))


def cold(_: str) -> None:
    run(TOOLFOLD, "generate", ROOT / "specs/shop/toolfold.yaml", "--out", "cold")
    run("cargo", "fetch", cwd=WORK / "cold")
    for title, flags in (("stdio only", ["--no-default-features"]), ("default features", [])):
        build = ("cargo", "build", "--target-dir", tempfile.mkdtemp(dir=WORK), *flags)
        row(f"Cold debug build, {title}, s", seconds(partial(run, *build, cwd=WORK / "cold")))


def main() -> None:
    measures = [generate, start, memory, overhead, writes, rebuild, cold]
    chosen = [measure for measure in measures if measure.__name__ in sys.argv[1:]] or measures
    command = [sys.executable, str(Path(__file__).with_name("api.py"))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as api:
        assert api.stdout
        url = f"http://127.0.0.1:{api.stdout.readline().strip()}"
        print(f"| Measure | toolfold | {' | '.join(PEERS)} | Lead |\n|---|{'--:|' * 6}", flush=True)
        try:
            for measure in chosen:
                measure(url)
        finally:
            api.kill()


if __name__ == "__main__":
    main()
