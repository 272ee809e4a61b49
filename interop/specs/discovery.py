#!/usr/bin/env python3
"""Measures how search ranks the model-labelled queries of discovery.tsv.

discovery.py SPECS GITHUB    SPECS is the folder of descriptions, and GITHUB is GitHub's
"""

import subprocess
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from driver import TOOLFOLD, Server


def search(spec: Path, queries: list[str]) -> list[list[str]]:
    """The operations that each query finds, best first. No call reaches an API."""
    command = [TOOLFOLD, "serve", str(spec), "--max-tools", "5", "--base-url", "http://127.0.0.1:9"]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, text=True) as process:
        server = Server(process)
        calls = ({"name": "list_capabilities", "arguments": {"query": it}} for it in queries)
        results = [server.ask("tools/call", call) for call in calls]
    return [[hit["operation"] for hit in it["structuredContent"]["data"]] for it in results]


def main() -> None:
    specs, github = map(Path, sys.argv[1:])
    table = Path(__file__).with_name("discovery.tsv").read_text(encoding="utf-8")
    rows = sorted((line.split("\t") for line in table.splitlines()[1:]), key=lambda row: row[1])
    scores = defaultdict(list)
    for name, group in groupby(rows, key=lambda row: row[1]):
        asked = list(group)
        found = search(github if name == "github" else specs / name, [row[3] for row in asked])
        for (sample, _, endpoint, _), hits in zip(asked, found, strict=True):
            scores[sample].append((endpoint in hits[:1], endpoint in hits[:5]))
    for sample, marks in scores.items():
        first, five = (sum(column) / len(marks) for column in zip(*marks, strict=True))
        print(f"{len(marks)} queries, {sample}: first {first:.0%}, in five {five:.0%}")


if __name__ == "__main__":
    main()
