#!/usr/bin/env python3
"""Measures inferred effects against the model-labelled operations in effects.tsv.

effects.py SPECS                 scores every sample; fails under 95%, or on a write taken for a read
effects.py SPECS --draw SEED     prints a fresh sample to label, without toolfold's answers (needs PyYAML)

SPECS is a folder of descriptions with a MANIFEST.tsv whose first column names them.
"""

import argparse
import csv
import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from driver import METHODS, routes

LABELS = Path(__file__).with_name("effects.tsv")
# A POST can do anything, and a GET nearly always reads.
WEIGHTS = {"get": 1, "post": 6}
OTHER_WEIGHT = 3
SAMPLE_SIZE = 220
TARGET = 0.95


class Label(NamedTuple):
    seed: str
    spec: str
    endpoint: str
    effect: str


def rows(table: Path) -> list[list[str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def labels() -> list[Label]:
    return [Label(*row) for row in rows(LABELS)] if LABELS.exists() else []


def load(path: Path) -> Any:
    import yaml  # type: ignore[import-untyped, unused-ignore]

    text = path.read_text(encoding="utf-8")
    return json.loads(text) if path.suffix == ".json" else yaml.load(text, Loader=yaml.CBaseLoader)


def operations(spec: Path) -> Iterator[tuple[str, str, Any]]:
    def resolved(node: Any) -> Any:
        return load(spec.parent / node["$ref"]) if "$ref" in node else node

    for path, item in sorted(load(spec).get("paths", {}).items()):
        for method, operation in sorted(resolved(item).items()):
            if method in METHODS:
                yield method, path, resolved(operation)


def draw(folder: Path, seed: int) -> None:
    """Weighted sampling without replacement, damped so that no one large API fills the sample."""
    chance = random.Random(seed)
    taken = {(label.spec, label.endpoint) for label in labels() if label.seed != str(seed)}
    pool = []
    for name, *_ in rows(folder / "MANIFEST.tsv"):
        found = list(operations(folder / name))
        for method, path, operation in found:
            endpoint = f"{method.upper()} {path}"
            key = chance.expovariate(WEIGHTS.get(method, OTHER_WEIGHT) / len(found) ** 0.5)
            text = " | ".join(
                operation.get(part) or "" for part in ("operationId", "summary", "description")
            )
            if (name, endpoint) not in taken:
                pool.append((key, name, endpoint, " ".join(text.split())[:240]))
    for row in sorted(row[1:] for row in sorted(pool)[:SAMPLE_SIZE]):
        print(seed, *row, sep="\t")


@cache
def inferred(spec: Path) -> dict[str, str]:
    return {operation: route["effect"] for operation, route in routes(spec).items()}


def score(folder: Path, sample: list[Label]) -> bool:
    answers = [(label, inferred(folder / label.spec).get(label.endpoint)) for label in sample]
    routed = [(label, answer) for label, answer in answers if answer]
    wrong = [(label, answer) for label, answer in routed if answer != label.effect]
    for label, answer in wrong:
        print(f"  {label.spec}: {label.endpoint} is labelled {label.effect}, inferred {answer}")
    unsafe = sum(answer == "read" for _, answer in wrong)
    right = len(routed) - len(wrong)
    print(
        f"seed {sample[0].seed}: {right} of {len(routed)} right ({right / len(routed):.1%}), "
        f"{unsafe} writes taken for reads, {len(answers) - len(routed)} excluded"
    )
    return right >= TARGET * len(routed) and not unsafe


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("specs", type=Path)
    parser.add_argument("--draw", type=int, metavar="SEED")
    arguments = parser.parse_args()
    if arguments.draw is not None:
        draw(arguments.specs, arguments.draw)
        return 0
    samples = defaultdict(list)
    for label in labels():
        samples[label.seed].append(label)
    verdicts = [score(arguments.specs, sample) for sample in samples.values()]
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
