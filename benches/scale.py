#!/usr/bin/env python3
"""Measures how time and memory grow with a spec, at one and at ten times its size.

scale.py SPEC.json    (TOOLFOLD names the binary; the default is the release build)

Each copy of the spec has its own paths, tags, operation ids and components, so nothing is shared.
The exit status is 1 if anything grows over twice as fast as the spec. Needs a Unix.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

TOOLFOLD = str(Path(os.environ.get("TOOLFOLD", "target/release/toolfold")).resolve())
AREAS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "jade"]
RUNS = int(os.environ.get("RUNS", "3"))
COMMANDS = {
    "Generate from the spec": ["generate", "spec.json"],
    "Generate from its map": ["generate", "toolfold.yaml"],
}


def moved(value: Any, area: str, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: moved(child, area, name) for name, child in value.items()}
    if isinstance(value, list):
        return [moved(item, area, key) for item in value]
    if isinstance(value, str) and value.startswith("#/components/"):
        section, _, name = value.removeprefix("#/components/").partition("/")
        return f"#/components/{section}/{area}-{name}"
    return f"{area}-{value}" if isinstance(value, str) and key in ("operationId", "tags") else value


def write_copies(source: Path, copies: int, target: Path) -> int:
    """Returns the number of operations."""
    spec = json.loads(source.read_bytes())
    whole = {key: spec[key] for key in ("openapi", "info", "servers")}
    whole |= {"paths": {}, "components": {}}
    for area in AREAS[:copies]:
        copy = moved(spec, area)
        whole["paths"] |= {f"/{area}{path}": item for path, item in copy["paths"].items()}
        for section, named in copy["components"].items():
            renamed = {f"{area}-{name}": value for name, value in named.items()}
            whole["components"].setdefault(section, {}).update(renamed)
    target.write_text(json.dumps(whole, indent=2))
    methods = {"get", "put", "post", "delete", "patch", "head", "options"}
    return sum(len(methods & set(item)) for item in whole["paths"].values())


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds, and MiB at the peak."""
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen([TOOLFOLD, *arguments], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            log.seek(0)
            sys.exit(log.read().decode()[-2000:])
    return seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def measure(source: Path, copies: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, spec = Path(scratch), Path(scratch, "spec.json")
        # A child's peak counts what it inherits, so this process has to stay small.
        with ProcessPoolExecutor(1) as pool:
            operations = pool.submit(write_copies, source, copies, spec).result()
        figures = {"Operations": operations, "Spec, MB": spec.stat().st_size / 1e6}
        run(folder, "init", "spec.json", "--map", "toolfold.yaml")
        for name, command in COMMANDS.items():
            outs = (Path(tempfile.mkdtemp(dir=folder), "out") for _ in range(RUNS))
            runs = [run(folder, *command, "--out", str(out)) for out in outs]
            figures[f"{name}, s"] = median(seconds for seconds, _ in runs)
            figures[f"{name}, MiB"] = max(peak for _, peak in runs)
    return figures


def main(source: Path) -> bool:
    small, large = measure(source, 1), measure(source, len(AREAS))
    print(f"| | 1× | {len(AREAS)}× | Growth |\n|---|---:|---:|---:|")
    for name, figure in small.items():
        print(f"| {name} | {figure:,.5g} | {large[name]:,.5g} | {large[name] / figure:.1f}× |")
    return all(large[name] / small[name] <= 2 * len(AREAS) for name in small)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])) if sys.argv[1:] else __doc__)
