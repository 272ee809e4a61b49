#!/usr/bin/env python3
"""Fits the weights by which operations and arguments are ranked, and writes them to weights.json.

    fit.py --labels FOLDER... --specs FOLDER... [--hold-out NAME...]

A label folder has everyday/NAME.jsonl and perhaps picked/NAME.json; see README.md. The figures that
are printed come from fits that left the API out.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from linear import Samples, Vector, Weights, fit, operations_of, ranked, save

# What an operation that a hand-written server exposes counts for, beside one that was asked for.
PICK = 0.6


@dataclass
class Api:
    operations: Samples
    arguments: Samples
    # For each request, the indexes of the operations that answer it.
    answers: list[list[int]]
    # For each request, the indexes of its optional inputs.
    inputs: list[range]


def load(name: str, labels: list[Path], specs: list[Path]) -> Api:
    rows = operations_of(name, specs)
    index = {row["operation"]: at for at, row in enumerate(rows)}
    operations = Samples([dict(row["features"]) for row in rows], [0.0] * len(rows))
    api = Api(operations, Samples(), [], [])
    for file in (path for folder in labels for path in folder.glob(f"picked/{name}.json")):
        for operation in set(json.loads(file.read_text())["operations"]) & set(index):
            operations.wanted[index[operation]] += PICK
    for file in (path for folder in labels for path in folder.glob(f"everyday/{name}.jsonl")):
        for request in map(json.loads, file.read_text().splitlines()):
            answers = [index[it] for it in request["gold"] + request["also"] if it in index]
            api.answers.append(answers)
            if (gold := index.get(request["gold"][0])) is None:
                continue
            operations.wanted[gold] += 0.5
            for answer in answers:
                operations.wanted[answer] += 0.5 / len(answers)
            start = len(api.arguments.wanted)
            for key, features in rows[gold]["inputs"].items():
                api.arguments.features.append(dict(features))
                api.arguments.wanted.append(float(key in request["needs"]))
            api.inputs.append(range(start, len(api.arguments.wanted)))
    return api


def share_of_requests(wanted: Vector, scores: Vector) -> tuple[float, Vector]:
    """The loss and its slope by each score, where each request picks one of an API's operations."""
    log_shares = scores - np.logaddexp.reduce(scores)
    return -float(wanted @ log_shares), wanted.sum() * np.exp(log_shares) - wanted


def chance_of_each(wanted: Vector, scores: Vector) -> tuple[float, Vector]:
    """The loss and its slope by each score, where each input is given or not."""
    loss = np.logaddexp(0, scores).sum() - wanted @ scores
    return float(loss), 1 / (1 + np.exp(-scores)) - wanted


def measure(api: Api, operations: Weights, arguments: Weights) -> Counter[str]:
    order = ranked(api.operations, range(len(api.operations.wanted)), operations)
    counts = Counter(requests=len(api.answers))
    for top in (70, 150):
        counts[f"best {top}"] = sum(bool(set(it) & set(order[:top])) for it in api.answers)
    for inputs in api.inputs:
        rest = ranked(api.arguments, inputs, arguments)[5:]
        counts["five arguments"] += not any(api.arguments.wanted[at] for at in rest)
    return counts


def report(name: str, counts: Counter[str]) -> None:
    total = counts["requests"]
    shares = [f"{key} {count / total:.3f}" for key, count in counts.items() if key != "requests"]
    print(f"{name:16} {total:4} requests ", "  ".join(shares))


def fit_both(apis: list[Api]) -> tuple[Weights, Weights]:
    operations = fit([api.operations for api in apis], share_of_requests)
    return operations, fit([api.arguments for api in apis], chance_of_each)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--labels", type=Path, nargs="+", required=True)
    parser.add_argument("--specs", type=Path, nargs="+", required=True)
    parser.add_argument("--hold-out", nargs="+", default=[], help="APIs to keep out of the weights")
    given = parser.parse_args()
    names = sorted({file.stem for it in given.labels for file in it.glob("everyday/*.jsonl")})
    apis = {name: load(name, given.labels, given.specs) for name in names}
    operations, arguments = fit_both([apis[name] for name in names if name not in given.hold_out])
    save(operations=operations, arguments=arguments)
    total: Counter[str] = Counter()
    for name, api in apis.items():
        counts = measure(api, *fit_both([other for other in apis.values() if other is not api]))
        report(name, counts)
        total.update(counts)
    report("all", total)


if __name__ == "__main__":
    main()
