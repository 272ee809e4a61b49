"""Tunes a map for OLD_SPEC, syncs it to NEW_SPEC, and holds the diff against a count of its own.

Usage: releases.py OLD_SPEC NEW_SPEC FOLDER. The maps are left in FOLDER/old and FOLDER/new.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from driver import endpoints, inspect, routes, toolfold

CHOICES = """
# Our agents work in one organisation.
defaults:
  arguments:
    "path:owner": {pin_env: GITHUB_OWNER}  # never the model's to choose
"""


def tune(folder: Path) -> None:
    """Renames a tool, pins a parameter everywhere, and comments on every tenth operation."""
    tool = routes(folder / "toolfold.yaml")["GET /repos/{owner}/{repo}/issues"]["tool"]
    text = re.sub(rf"\b{tool}\b", "look_up", (folder / "toolfold.yaml").read_text())
    lines = [
        f"{line}  # note {number}" if number % 10 == 0 and re.search(r" [A-Z]+ /", line) else line
        for number, line in enumerate(text.splitlines())
    ]
    (folder / "toolfold.yaml").write_text("\n".join(lines) + CHOICES)
    toolfold("sync", folder / "toolfold.yaml")


def check_survivors(old: Path, new: Path, moves: dict[str, str]) -> None:
    before, after = routes(old / "toolfold.yaml"), routes(new / "toolfold.yaml")
    for operation, was in before.items():
        if now := after.get(moves.get(operation, operation)):
            assert (was["tool"], was["select"]) == (now["tool"], now["select"]), operation
            kept = was["arguments"].keys() & now["arguments"].keys()
            assert all(was["arguments"][key] == now["arguments"][key] for key in kept), operation
    assert not any("path:owner" in route["arguments"] for route in after.values())
    notes = [re.findall(r"# note \d+", (side / "toolfold.yaml").read_text()) for side in (old, new)]
    assert notes[0] and notes[0] == notes[1], "a comment was lost"
    assert CHOICES in (new / "toolfold.yaml").read_text()


def main(old_spec: Path, new_spec: Path, folder: Path) -> None:
    old, new = folder / "old", folder / "new"
    old.mkdir()
    shutil.copyfile(old_spec, old / "github.json")
    toolfold("init", old / "github.json", "--map", old / "toolfold.yaml")
    tune(old)
    shutil.copytree(old, new)
    shutil.copyfile(new_spec, new / "github.json")
    toolfold("sync", new / "toolfold.yaml")

    maps = (old / "toolfold.yaml", new / "toolfold.yaml")
    changes = json.loads(toolfold("diff", *maps, "--format", "json", status=1))["changes"]
    moves = {it["before"]: it["after"] for it in changes if it["rule"] == "operation-moved"}
    added, removed = (
        {it["operation"] for it in changes if it["rule"] in (f"action-{how}", f"operation-{how}")}
        for how in ("added", "removed")
    )
    were, are = (
        endpoints(spec) - {it["operation"] for it in inspect(side / "toolfold.yaml")["excluded"]}
        for spec, side in ((old_spec, old), (new_spec, new))
    )
    assert added | set(moves.values()) == are - were
    assert removed | set(moves) == were - are
    check_survivors(old, new, moves)
    assert len(toolfold("diff", *maps, "--format", "markdown", status=1)) <= 65_536
    print(
        f"{len(were)} → {len(are)}: {len(added)} added, {len(removed)} removed, {len(moves)} moved"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
