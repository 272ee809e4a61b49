#!/usr/bin/env python3
"""Fits the weights by which an operation's names are put in order, and writes them to weights.json.

The figures that are printed come from fits that left a quarter of the APIs out.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from linear import Samples, Vector, Weights, fit, operations_of, ranked, save

LABELS = Path(__file__).with_name("labels") / "names.tsv"
# A clumsy name is nearer to a good one than to one that misleads.
WORTH = {"bad": 0.0, "clumsy": 1.6, "good": 2.4}
FOLDS = 4


def read_grades() -> dict[str, dict[str, dict[str, float]]]:
    """What each name is worth, by API and operation."""
    grades: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for line in LABELS.read_text().splitlines()[1:]:
        api, operation, *by_grade = line.split("\t")
        graded = zip(by_grade, WORTH.values(), strict=False)
        grades[api][operation] = {name: worth for names, worth in graded for name in names.split()}
    return grades


def load(api: str, grades: dict[str, dict[str, float]], specs: list[Path]) -> list[Samples]:
    """The names of each labelled operation. One that has no grade is worth NaN."""
    return [
        Samples(
            [dict(features) for features in row["names"].values()],
            [grades[row["operation"]].get(name, np.nan) for name in row["names"]],
        )
        for row in operations_of(api, specs)
        if row["operation"] in grades
    ]


def order_of_pairs(wanted: Vector, scores: Vector) -> tuple[float, Vector]:
    """The loss and its slope by each score, where the better of two names should score higher."""
    stakes = np.fmax(wanted[:, None] - wanted, 0) / np.sqrt(len(wanted) - 1)
    leads = scores[:, None] - scores
    pulls = stakes / (1 + np.exp(leads))
    return float((stakes * np.logaddexp(0, -leads)).sum()), pulls.sum(axis=0) - pulls.sum(axis=1)


def fit_names(apis: list[list[Samples]]) -> Weights:
    return fit([names for api in apis for names in api if len(names.wanted) > 1], order_of_pairs)


def grade_of_best(names: Samples, weights: Weights) -> str:
    worth = names.wanted[ranked(names, range(len(names.wanted)), weights)[0]]
    return next((grade for grade in WORTH if WORTH[grade] == worth), "not graded")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--specs", type=Path, nargs="+", required=True)
    specs = parser.parse_args().specs
    apis = [load(api, grades, specs) for api, grades in read_grades().items()]
    save(names=fit_names(apis))
    counts: Counter[str] = Counter()
    for fold in range(FOLDS):
        weights = fit_names([api for at, api in enumerate(apis) if at % FOLDS != fold])
        counts.update(grade_of_best(names, weights) for api in apis[fold::FOLDS] for names in api)
    shares = [f"{grade} {count / counts.total():.3f}" for grade, count in counts.most_common()]
    print(f"{counts.total()} operations of {len(apis)} APIs:", ", ".join(shares))


if __name__ == "__main__":
    main()
